"""Each layout, with no training: what is deleted in the workspace, and what is read from outside it."""

import json
import shutil
import uuid

import pandas as pd
import pytest
import trees
from dvc.repo import Repo
from landmark_tables import swipes
from ruamel.yaml import YAML
from traces import traces

from gesture_models.dataset.forgetting.person import Person
from gesture_models.errors import GestureError
from gesture_models.forgetting.forget import forget
from gesture_models.paths import Workspace
from gesture_models.pipeline.stages import ingest, scan
from gesture_models.workspace.project import Project
from gesture_models.workspace.scaffold import init_workspace

LABELS = ["fist", "ok", "wave", "thumbs_up", "swipe_left", "swipe_right", "swipe_up", "swipe_down"]


def folders(root):
    for person in ("Zofia", "Zofia Nowak", "bo"):
        trees.picture(root / person / "fist/1.jpg")
    (root / "Zofia/notes.txt").write_text("left-handed")
    return {"kind": "folder", "pattern": "{person}/{label}/*"}, "stills"


def frames(root):
    for person in ("zofia", "bo"):
        trees.frames(root / person / "wave/1", ["1.jpg", "2.jpg"])
        trees.picture(root / person / "wave/1/3.jpg", "the same frame")
    return {"kind": "folder", "pattern": "{person}/{label}/*"}, "clips"


def label_table(root):
    trees.frames(root, ["1.jpg", "2.jpg", "3.jpg"])
    lines = [
        "Photos",
        "File;Label;Subject;Note",
        '1.jpg;ok;ZOFIA;"two\r\nlines"',
        "",
        "2.jpg;ok;bo;",
        "3.jpg;fist;zofia;",
    ]
    (root / "labels.csv").write_bytes("\r\n".join(lines).encode())
    return {"kind": "folder", "table": "labels.csv"}, "stills"


def timed(root):
    for video in ("zofia", "bo"):
        trees.video(root / f"{video}.mp4", [trees.pixels((video, step)) for step in range(36)])
    rows = ["path,start,end,label,person", "zofia,0,1,wave,Zofia", "bo.mp4,1,2,wave,bo", "zofia,2,3,wave,"]
    (root / "times.csv").write_text("\n".join(rows))
    return {"kind": "timed"}, "clips"


def hagrid(root):
    hers, his = (str(uuid.UUID(int=number)) for number in (1, 2))
    records = {}
    for photo, person in ((hers, "zofia"), (his, "bo")):
        trees.picture(root / f"like/{photo}.jpg")
        records[photo] = {"bboxes": [[0.1, 0.1, 0.5, 0.5]], "labels": ["like"], "user_id": person}
    (root / "like.json").write_text(json.dumps(records))
    return {"kind": "hagrid"}, "stills"


def landmark_clips(root):
    root.mkdir(parents=True)
    table = swipes()
    table.assign(person=[("zofia", "bo")[clip % 2] for clip in table["clip"]]).to_csv(
        root / "hands.csv", index=False
    )
    return {"kind": "keypoints"}, "clips"


def workspace_with(root, given, **sources):
    init_workspace(root)
    sources = {name: {"task": "t", "track_hands": False} | source for name, source in sources.items()}
    params = {
        "tasks": {"t": {"input": given, "labels": LABELS}},
        "sources": sources,
        "models": {"m": {"task": "t", "architecture": "track_net" if given == "clips" else "landmark_svm"}},
        "starter": {},
        "tracker": {},
    }
    YAML().dump(params, root / "params.yaml")
    return Workspace.at(root)


def ingested(workspace):
    scan.run(project := Project.of(workspace))
    for name in project.params.sources:
        ingest.run(project, name)
    return pd.concat(pd.read_parquet(workspace.manifest("t", name)) for name in project.params.sources)


def forgotten(workspace, name="zofia"):
    return forget(workspace, name, (), lambda plan: None)


@pytest.mark.parametrize("place", ["work/data/raw/mine", "outside"])
@pytest.mark.parametrize("layout", [folders, frames, label_table, timed, hagrid, landmark_clips])
def test_only_her_samples_and_cache_entries_go(layout, place, tmp_path):
    source, given = layout(folder := tmp_path / place)
    workspace = workspace_with(tmp_path / "work", given, mine=source | {"path": str(folder)})
    before, files = ingested(workspace), {file: file.read_bytes() for file in folder.rglob("*.*")}
    others = before[before["person"] != "zofia"]
    outcome = forgotten(workspace)
    assert outcome.unfinished == outcome.to_look_at == []
    assert len([*workspace.cache.glob("??/*.facts.json")]) == (others["form"] != "landmarks").sum()

    after = ingested(workspace)
    assert len(before) > len(after) and after["digest"].tolist() == others["digest"].tolist()
    assert set(after["problem"]) == {""}
    if layout is not folders:
        assert traces(workspace.root, "zofia") == []
    else:
        assert (
            "Zofia/"
            not in workspace.listing("mine").read_text() + workspace.source_note("t", "mine").read_text()
        )
    if place == "outside":
        assert files == {file: file.read_bytes() for file in folder.rglob("*.*")}
        assert any(str(folder) in line for line in outcome.plan.beyond_reach)
    elif layout is label_table:
        assert (
            folder / "labels.csv"
        ).read_bytes() == b"Photos\r\nFile;Label;Subject;Note\r\n\r\n2.jpg;ok;bo;\r\n"


def test_she_is_known_by_content_unless_it_is_filed_under_someone_else(tmp_path):
    source, given = folders(outside := tmp_path / "outside")
    trees.picture(outside / "Zofia/ok/2.jpg")
    (outside / "bo/ok").mkdir()
    shutil.copy(outside / "Zofia/ok/2.jpg", outside / "bo/ok/2.jpg")
    flat = trees.picture(tmp_path / "work/data/raw/flat/stranger.jpg").parent
    shutil.copy(outside / "Zofia/fist/1.jpg", flat / "copy.jpg")
    (tmp_path / "work/data/raw/linked").symlink_to(outside)
    workspace = workspace_with(
        tmp_path / "work",
        given,
        mine=source | {"path": "data/raw/linked", "immutable": True},
        flat={"kind": "folder", "path": "data/raw/flat", "label": "fist"},
    )
    ingested(workspace)
    assert forgotten(workspace).plan.found.shared_with == {"bo": 1}
    assert [file.name for file in flat.iterdir()] == ["stranger.jpg"] and (
        outside / "Zofia/fist/1.jpg"
    ).exists()

    (outside / "Zofia/ok/2.jpg").unlink()
    (outside / "Zofia").rename(outside / "someone new")
    assert set(ingested(workspace)["path"]) == {
        "Zofia Nowak/fist/1.jpg",
        "bo/fist/1.jpg",
        "bo/ok/2.jpg",
        "stranger.jpg",
    }


def test_a_file_that_was_once_filed_under_her_by_mistake_stays(tmp_path):
    source, given = label_table(folder := tmp_path / "data/raw/mine")
    ingested(workspace := workspace_with(tmp_path, given, mine=source | {"path": "data/raw/mine"}))
    (table := folder / "labels.csv").write_bytes(table.read_bytes().replace(b"fist;zofia", b"fist;cy"))
    forgotten(workspace)
    assert ingested(workspace)[["path", "problem"]].to_numpy().tolist() == [["2.jpg", ""], ["3.jpg", ""]]


def test_dvc_keeps_every_state_of_the_others_files_though_a_label_is_spelt_as_she_is(tmp_path):
    folder = tmp_path / "data/raw/mine"
    trees.frames(folder, ["wave/wave/1.jpg", "ok/wave/1.jpg", "wave/bo/1.jpg", "wave/bo/2.jpg"])
    source = {"kind": "folder", "path": "data/raw/mine", "pattern": "{label}/{person}/*"}
    ingested(workspace := workspace_with(tmp_path, "stills", mine=source))
    his, hers = ({file.read_bytes() for file in folder.glob(f"*/{name}/*")} for name in ("bo", "wave"))
    with Repo(str(tmp_path)) as repo:
        repo.add(str(folder))
        for file in ("wave/bo/2.jpg", "ok/wave/1.jpg"):
            (folder / file).unlink()
        repo.add(str(folder))
    forgotten(workspace, "wave")
    cached = {file.read_bytes() for file in tmp_path.glob(".dvc/cache/files/md5/*/*")}
    assert his <= cached and not hers & cached
    shutil.rmtree(folder)
    with Repo(str(tmp_path)) as repo:
        repo.checkout([f"{folder}.dvc"])
    assert [*folder.rglob("*.jpg")] == [folder / "wave/bo/1.jpg"]


def test_a_source_that_is_all_hers_leaves_params_unless_it_is_the_last(tmp_path):
    for name in ("zofia", "bo"):
        trees.picture(tmp_path / f"data/raw/{name}_photos/fist/1.jpg")
    sources = {
        name: {"kind": "folder", "path": f"data/raw/{name}_photos", "person": name}
        for name in ("zofia", "bo")
    }
    ingested(workspace := workspace_with(tmp_path, "stills", **sources))
    (tmp_path / "notes.md").write_text("Ask Zofia")
    assert forgotten(workspace).to_look_at == ["notes.md"] == traces(tmp_path, "zofia")
    assert list(Project.of(workspace).params.sources) == ["bo"]
    with pytest.raises(GestureError, match="t has nobody else's samples, so nothing was changed"):
        forgotten(workspace, "bo")
    assert ingested(workspace)["person"].tolist() == ["bo"]


def test_a_name_is_a_whole_word_and_no_part_of_a_longer_name():
    ann = Person("ann", others=frozenset({"ann marie", "joann"}))
    text = "Ann, ann_2.jpg, Ann Marie, Joann, annual"
    assert ann.redacted(text) == "forgotten, forgotten_2.jpg, Ann Marie, Joann, annual"
    assert Person("1").redacted("version 1") == "version 1"


def test_a_group_that_was_named_after_her_file_keeps_its_members():
    rows = pd.DataFrame(
        {"person": ["ann", "bo", "bo"], "digest": list("abc"), "group": ["s/ann/1.jpg"] * 2 + ["s/bo/2.jpg"]}
    )
    ann = Person("ann", groups=frozenset({"s/ann/1.jpg"}))
    first, second = ann.removed_from(rows)["group"]
    assert "ann" not in first and second == "s/bo/2.jpg"
    assert ann.is_in(rows[1:]) and ann.removed_from(rows[1:])["group"].tolist() == [first, second]
