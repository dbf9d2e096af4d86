"""A copy of a workspace that its user may not write to."""

import json
import os
import shutil
import subprocess
import sys

import httpx
import pytest
from servers import free_port, running, wait_until
from workspaces import run

from gesture_models.files import file_digest
from gesture_models.paths import Workspace
from gesture_models.runtime.store.embedded import EmbeddedStore

# Permissions bind root too once it has given up its capabilities, and it can still reach its own Python.
UNPRIVILEGED = ("setpriv", "--bounding-set=-all", "--inh-caps=-all") if os.geteuid() == 0 else ()
GESTURES = (*UNPRIVILEGED, sys.executable, "-m", "gesture_models")


@pytest.fixture
def copy(register, store, tmp_path):
    register("weak")
    register("good")
    store.client.create_model_version(store.name, f"runs:/{store.run_id('2')}/model")
    root = shutil.copytree(store.workspace.root, tmp_path / "copy")
    shutil.rmtree(store.workspace.registry)
    subprocess.run(["chmod", "-R", "a-w", root], check=True)
    yield root
    subprocess.run(["chmod", "-R", "u+w", root], check=True)


def test_commands_that_read_work_and_those_that_write_say_why_not(copy, candidates, tmp_path):
    def gestures(*arguments, status=0):
        return run(copy, *GESTURES, *arguments, status=status, HOME=str(copy), XDG_CACHE_HOME=str(copy))

    def rows(*arguments):
        return [json.loads(line) for line in gestures(*arguments, "--json").stdout.splitlines()]

    database = EmbeddedStore(Workspace.at(copy).registry).database
    before = file_digest(database)
    assert "Permission denied" in run(copy, *UNPRIVILEGED, "touch", "file", status=1, LC_ALL="C").stderr

    assert [row["model"] for row in rows("models")] == ["weak", "good", "good"]
    assert [row["after"] for row in rows("models", "--history")] == ["1", "2"]
    assert json.loads(gestures("provenance", "pose").stdout)["git_commit"] == "abc123"
    gestures("export", "pose", tmp_path / "bundle")
    picture = min((candidates["good"].evaluated / "probes").glob("*.png"))
    assert rows("predict", "pose", picture)[0]["version"] == "2"
    assert "registry is read-only" in gestures("rollback", "pose", status=2).stderr

    port = free_port()
    serve = ("sh", "-c", 'cd "$HOME" && exec "$@"', "sh", *GESTURES, "serve", "--port", port)
    with running(tmp_path, *serve, port=port, HOME=str(copy)):
        url = f"http://127.0.0.1:{port}/v1/models"
        served = wait_until(
            lambda: httpx.get(url, trust_env=False, timeout=60).json()["models"], 60, "a model"
        )
        assert [model["version"] for model in served] == ["2"]
    assert file_digest(database) == before
