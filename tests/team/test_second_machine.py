"""The manual's team set-up as it is written, with the server on one host and its users on another."""

import json
import os
import re
import secrets
from contextlib import ExitStack
from functools import partial

import pytest
import trees
from servers import running, wait_until
from team.hosts import SERVER_ADDRESS, SERVER_NAME, server_and_client
from team.stores import make_buckets, postgres_server, s3_server, s3_variables
from workspaces import REPOSITORY, landmark_workspace, run

from gesture_models.hands.networks.download import hand_networks

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can make network namespaces")

BLANKS = {"HOST": SERVER_NAME, "USER": "team", "DB": "postgres", "BUCKET": "team"}
BLANKS |= {"PASSWORD": secrets.token_hex(), "APP_PASSWORD": secrets.token_hex()}
S3 = s3_variables(SERVER_NAME, 8333)
MLFLOW, PREFECT = f"http://{SERVER_NAME}:5000", f"http://{SERVER_NAME}:4200"


def manual(heading):
    """The block that starts with this comment, with its blanks filled in."""
    page = (REPOSITORY / "docs/scheduling.md").read_text()
    [block] = re.findall(rf"^```sh\n(# {heading}.*?)^```", page, re.MULTILINE | re.DOTALL)
    return re.sub(rf"\b({'|'.join(BLANKS)})\b", lambda blank: BLANKS[blank[0]], block)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    """Runs a script on the second machine."""
    # The hosts have no package index to fetch these from.
    hand_networks()
    folder = tmp_path_factory.mktemp("server")
    with ExitStack() as stack:
        on_server, on_client = stack.enter_context(server_and_client())
        # Other tests' S3 server must not lend its address or its keys to these.
        bare = ("env", *(f"--unset={name}" for name in S3))

        def shell(root, script, status=0, **variables):
            own = (f"{name}={value}" for name, value in variables.items())
            return run(root, *on_client, *bare, *own, "bash", "-ec", script, status=status)

        stack.enter_context(postgres_server(5432, on_server))
        stack.enter_context(s3_server(tmp_path_factory.mktemp("s3"), SERVER_ADDRESS, 8333, on_server))
        make_buckets(folder, ["team"], on_server, **S3)
        script = manual("On the server") + "wait -n"
        home = str(folder / "prefect")
        servers = stack.enter_context(
            running(folder, *on_server, "bash", "-ec", script, PREFECT_HOME=home, **S3)
        )

        def answer():
            assert servers.poll() is None, servers.log.read_text()
            asked = shell(
                folder, f"curl -sf -m 5 {MLFLOW}/health && curl -sf -m 5 {PREFECT}/api/health || true"
            )
            return asked.stdout == "OKtrue"

        wait_until(answer, 600, f"the servers; see {servers.log}")
        yield shell


@pytest.fixture(scope="module")
def workspace(client, tmp_path_factory):
    root = landmark_workspace(tmp_path_factory.mktemp("client") / "work")
    client(root, manual("In each workspace") + manual("Once") + "python flows/retrain.py", **S3)
    return root


def status_of(client, folder, request):
    return client(folder, f"curl -s -o /dev/null -w '%{{http_code}}' {request}").stdout


def test_a_workspace_trains_registers_and_pushes(client, workspace):
    ask = partial(client, workspace, **S3)
    settings = manual("In each workspace").partition("dvc remote")[0]
    assert json.loads(ask(f"{settings}gestures models --json").stdout)["aliases"] == ["champion"]
    assert not (workspace / "registry/mlflow.db").exists()
    assert "in sync" in ask("dvc status --cloud").stdout
    runs = ask(f"curl -sf -u admin:{BLANKS['PASSWORD']} -X POST {PREFECT}/api/flow_runs/filter").stdout
    assert [one["state_type"] for one in json.loads(runs)] == ["COMPLETED"]


def test_an_app_can_predict_and_cannot_change_the_champion(client, workspace, tmp_path):
    photo, app = trees.picture(tmp_path / "photo.jpg"), manual("On an app's machine")
    answer = client(tmp_path, f"{app}gestures predict pose {photo}", XDG_CACHE_HOME=tmp_path / "cache")
    assert "\tnone\t" in answer.stdout
    alias = f"{MLFLOW}/api/2.0/mlflow/registered-models/alias"
    change = """--json '{"name": "gesture-pose", "alias": "champion", "version": "1"}'"""
    assert status_of(client, tmp_path, f"-u app:{BLANKS['APP_PASSWORD']} {change} {alias}") == "403"


def test_a_browser_may_use_both_servers_pages(client, tmp_path):
    search = f"""--json '{{"max_results": 1}}' {MLFLOW}/ajax-api/2.0/mlflow/experiments/search"""
    assert (
        status_of(client, tmp_path, f"-u admin:{BLANKS['PASSWORD']} -H 'Origin: {MLFLOW}' {search}") == "200"
    )
    assert (
        json.loads(client(tmp_path, f"curl -sf {PREFECT}/ui-settings").stdout)["api_url"] == f"{PREFECT}/api"
    )


@pytest.mark.parametrize(
    ("uri", "cause"),
    [
        (MLFLOW, "not logged in (401)"),
        (f"http://{SERVER_ADDRESS}:5000", "--allowed-hosts"),
        ("http://misspelt.test:5000", "unknown host"),
        (f"postgresql+psycopg2://team@{SERVER_NAME}/postgres", "the connection was refused"),
    ],
)
def test_the_registry_is_closed_to_others(client, tmp_path, uri, cause):
    assert cause in client(tmp_path, "gestures models", status=75, MLFLOW_TRACKING_URI=uri).stderr


def test_prefect_is_closed_to_others(client, workspace):
    assert "401" in client(workspace, "gestures schedule", status=75, PREFECT_API_URL=f"{PREFECT}/api").stderr
