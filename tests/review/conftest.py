import shutil

import pytest
from click.testing import CliRunner
from skeletons import KNOWN, hands, people, run_stages, workspace
from workspaces import edit_params

from gesture_models.cli.main import main

PLANTED = {5: "peace", 30: "open_palm", 50: "none", 104: "fist", 168: "peace"}
"""Rows of the table, and the wrong label that each is given."""


@pytest.fixture(scope="session")
def trained(tmp_path_factory, with_empty_registry):
    table = hands(KNOWN, people(12))
    truth = {f"hands.csv#{row + 1}": table["label"][row] for row in PLANTED}
    table.loc[list(PLANTED), "label"] = list(PLANTED.values())
    root = workspace(tmp_path_factory.mktemp("review") / "work", table)
    settings = {"commands": {"peace": "play", "fist": "pause"}, "split": {"folds": 2}}
    edit_params(root, lambda params: params["tasks"]["pose"].update(settings))
    with_empty_registry(root)
    assert run_stages(root)["promoted"]
    return root, truth


@pytest.fixture
def root(trained, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(trained[0], tmp_path / "work"))
    return tmp_path / "work"


@pytest.fixture
def truth(trained):
    return trained[1]


@pytest.fixture
def gestures():
    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
