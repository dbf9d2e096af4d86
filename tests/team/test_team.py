"""A team's set-up: MLflow on PostgreSQL and S3, a DVC remote, a Prefect server and Ray."""

import base64
import json
import secrets
import shutil
import signal
import sys
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import platformdirs
import psutil
import pytest
import trees
from servers import free_port, running, wait_until
from workspaces import LABELS, edit_params, landmark_workspace, run, stages_run


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def notices(team, tmp_path_factory):
    """What the Prefect block `custom-webhook/team` has been sent."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"])
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        code = (
            "from prefect.blocks.notifications import CustomWebhookNotificationBlock as Block;"
            f"Block(name='team', url='http://127.0.0.1:{server.server_port}',"
            f" json_data=dict(text='{{{{body}}}}'))"
            ".save('team')"
        )
        run(tmp_path_factory.mktemp("block"), sys.executable, "-c", code, **team)
        yield received
        server.shutdown()


@pytest.fixture(scope="module")
def origin(team, notices, tmp_path_factory):
    """A workspace whose schedule has fired once."""
    flows = {"notify_block": "custom-webhook/team", "retry_seconds": 0}
    root = landmark_workspace(
        tmp_path_factory.mktemp("origin") / "work", flows=flows, schedule={"cron": "* * * * *"}
    )
    run(root, "dvc", "remote", "add", "--default", "team", "s3://dvc/gestures")

    def finished():
        runs = httpx.post(f"{team['PREFECT_API_URL']}/flow_runs/filter").json()
        return any(one["state_type"] == "COMPLETED" and one["total_run_time"] > 20 for one in runs)

    with running(root, "gestures", "schedule", **team) as schedule:
        wait_until(lambda: notices and finished(), 400, f"a scheduled run; see {schedule.log}")
    schedule.log.unlink()
    run(root, "git", "add", "-A")
    run(root, "git", "commit", "-m", "Retrain")
    return root


def test_a_schedule_crowns_a_champion_and_says_so(origin, team, notices, s3):
    assert notices[0].startswith("gesture-pose: version 1 (svm) is the champion")
    assert json.loads(run(origin, "gestures", "models", "--json", **team).stdout)["aliases"] == ["champion"]
    assert not (origin / "registry/mlflow.db").exists()
    assert any(item["Key"].endswith("model.onnx") for item in s3.list_objects_v2(Bucket="mlflow")["Contents"])
    artifacts = httpx.post(f"{team['PREFECT_API_URL']}/artifacts/latest/filter").json()
    assert {"pose-data-report", "pose-verdicts"} <= {artifact["key"] for artifact in artifacts}


def test_a_second_clone_gets_the_same_results_without_training(origin, team, tmp_path):
    run(tmp_path, "git", "clone", origin, "clone")
    clone = tmp_path / "clone"
    run(clone, "dvc", "pull")
    assert stages_run(run(clone, "dvc", "repro", **team)) == []
    for folder in ("data/raw/hands", "data/models", "reports/pose/metrics"):
        assert contents(clone / folder) == contents(origin / folder)


def test_a_failure_is_notified(origin, team, notices, tmp_path):
    root = shutil.copytree(origin, tmp_path / "copy")
    trees.keypoints(root / "data/raw/hands/odd.csv", ["unheard_of"], ["p0"])
    run(root, sys.executable, "flows/retrain.py", status=2, **team)
    assert "has no label for 'unheard_of'" in notices[-1]


def test_an_app_needs_only_the_address_and_the_models_own_requirements(origin, team, tmp_path):
    photo = trees.picture(tmp_path / "photo.jpg")
    assert (
        "\tnone\t"
        in run(tmp_path, "gestures", "predict", "models:/gesture-pose@champion", photo, **team).stdout
    )
    port = free_port()
    serve = (
        "mlflow",
        "models",
        "serve",
        "-m",
        "models:/gesture-pose@champion",
        "--env-manager",
        "uv",
        "-p",
        port,
    )
    with running(tmp_path, *serve, port=port, MLFLOW_ENV_ROOT=str(tmp_path / "envs"), **team):
        request = {
            "dataframe_records": [{"media": base64.b64encode(photo.read_bytes()).decode()}],
            "params": {"mirrored": True},
        }
        answer = httpx.post(f"http://127.0.0.1:{port}/invocations", json=request, timeout=60).json()
    assert answer["predictions"][0]["label"] == "none" and set(answer["predictions"][0]["scores"]) == set(
        LABELS
    )
    assert list(tmp_path.glob("envs/**/site-packages/gesture_models")) and not list(
        tmp_path.glob("envs/**/site-packages/tensorflow")
    )


def test_ray_gives_the_same_manifest_and_survives_losing_a_worker(team, with_empty_registry, tmp_path):
    local = landmark_workspace(tmp_path / "local")
    for number in range(120):
        trees.picture(local / f"data/raw/photos/none/{number}.jpg")
    photos = {"kind": "folder", "path": "data/raw/photos", "task": "pose"}
    edit_params(local, lambda params: params["sources"].update(photos=photos))
    with_empty_registry(local)
    shared, port = shutil.copytree(local, tmp_path / "shared"), free_port()
    run(local, "dvc", "repro", "split")
    edit_params(shared, lambda params: params["flows"].update(ray_address=f"127.0.0.1:{port}"))

    # Without this file Ray asks cloud metadata addresses where it runs, even with usage reports off.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("provider: {type: local}")
    start = (
        "ray",
        "start",
        "--block",
        "--num-cpus=1",
        "--node-ip-address=127.0.0.1",
        "--disable-usage-stats",
    )
    start += ("--object-store-memory=100000000",)
    variables = {"PREFECT_API_URL": team["PREFECT_API_URL"], "RAY_AUTH_TOKEN": secrets.token_hex()}
    node = variables | {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(platformdirs.user_cache_path())}
    with ExitStack() as stack:
        stack.enter_context(
            running(
                tmp_path, *start, "--head", f"--port={port}", "--include-dashboard=false", port=port, **node
            )
        )
        worker = stack.enter_context(running(tmp_path, *start, f"--address=127.0.0.1:{port}", **node))
        wait_until(lambda: "Ray runtime started" in worker.log.read_text(), 120, "the second node")
        flow = stack.enter_context(running(shared, sys.executable, "flows/retrain.py", **variables))

        def working():
            started = psutil.Process(worker.pid).children(recursive=True)
            with suppress(psutil.Error):
                return any({"shard", "photos"} <= set(process.cmdline()) for process in started) and started

        for process in wait_until(working, 200, f"a shard on the second node; see {flow.log}"):
            with suppress(psutil.Error):
                process.send_signal(signal.SIGKILL)
        assert flow.wait(600) == 0, flow.log.read_text()
    for folder in ("data/manifests", "data/splits"):
        assert contents(shared / folder) == contents(local / folder)
    assert stages_run(run(shared, "dvc", "repro")) == []
    assert "champion" in run(shared, "gestures", "models").stdout
