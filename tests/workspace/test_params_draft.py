from click.testing import CliRunner
from skeletons import hands, people, save

from gesture_models.cli.main import main
from gesture_models.workspace.params import load_params
from gesture_models.workspace.scaffold import lay_out_workspace


def test_a_new_task_takes_its_labels_and_every_line_stays(tmp_path, monkeypatch):
    lay_out_workspace(tmp_path)
    monkeypatch.chdir(tmp_path)
    before = (tmp_path / "params.yaml").read_text().splitlines()
    save(tmp_path, "own", hands({"hello": "open_palm", "goodbye": "fist"}, people(3)))
    added = CliRunner().invoke(
        main, ["sources", "add", "own", "data/raw/own", "--kind", "keypoints", "--task", "new"]
    )
    assert added.exit_code == 0, added.output
    assert load_params(tmp_path / "params.yaml").tasks["new"].labels == ["none", "hello", "goodbye"]
    after = iter((tmp_path / "params.yaml").read_text().splitlines())
    assert all(line in after for line in before)
