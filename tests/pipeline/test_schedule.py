import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import httpx
import pytest
from pydantic import ValidationError
from servers import free_port, prefect_server, running, wait_until
from workspaces import landmark_workspace, run

from gesture_models import GestureError
from gesture_models.pipeline.schedule import first_run
from gesture_models.workspace.params import Schedule

FILE = Path("params.yaml")


@pytest.mark.parametrize(("cron", "hour"), [("@daily", 0), ("0 3 * * *", 3), ("0 3 * * mon-sun", 3)])
def test_a_daily_schedule_is_due_within_a_day(cron, hour):
    first = first_run(Schedule(cron=cron, timezone="Asia/Tokyo"), FILE)
    assert (first.hour, first.minute, first.second) == (hour, 0, 0)
    assert first - datetime.now(UTC) <= timedelta(days=1)


@pytest.mark.parametrize("cron", ["0 0 3 * * *", "0 0 3 * * * 2030", "0 3 * *", "", "@daily 3"])
def test_params_refuse_any_number_of_fields_but_five(cron):
    with pytest.raises(ValidationError, match="five fields"):
        Schedule(cron=cron)


@pytest.mark.parametrize("cron", ["61 3 * * *", "@reboot", "0 3 30 2 *", "r 3 * * *"])
def test_what_prefect_would_not_run_is_refused_by_its_key(cron):
    with pytest.raises(GestureError, match=r"params\.yaml: schedule\.cron: "):
        first_run(Schedule(cron=cron), FILE)


def profile_with(api, folder):
    folder.mkdir()
    (folder / "profiles.toml").write_text(f'active = "team"\n[profiles.team]\nPREFECT_API_URL = "{api}"\n')
    return {"PREFECT_HOME": str(folder)}


def test_the_server_in_a_profile_gets_the_schedule(tmp_path):
    root = landmark_workspace(tmp_path / "work", schedule={"cron": "@yearly"})
    with (
        prefect_server(tmp_path, PREFECT_HOME=str(tmp_path / "server"), PREFECT_UI_ENABLED="false") as server,
        running(root, "gestures", "schedule", **profile_with(server.api, tmp_path / "home")) as schedule,
    ):

        def deployments():
            assert schedule.poll() is None, schedule.log.read_text()
            return httpx.post(f"{server.api}/deployments/filter", trust_env=False, timeout=60).json()

        [deployment] = wait_until(deployments, 300, f"the deployment; see {schedule.log}")
    assert deployment["schedules"][0]["schedule"]["cron"] == "@yearly"
    assert not (root / "registry/prefect").exists()


def test_a_profiles_server_that_is_off_is_named(tmp_path):
    root, api = landmark_workspace(tmp_path / "work"), f"http://127.0.0.1:{free_port()}/api"
    result = run(root, "gestures", "schedule", status=75, **profile_with(api, tmp_path / "home"))
    assert api in result.stderr and "Traceback" not in result.stderr


def test_a_flow_gives_prefects_temporary_server_minutes_to_start(tmp_path):
    code = (
        "import gesture_models, prefect.settings as settings;"
        "print(settings.get_current_settings().server.ephemeral.startup_timeout_seconds)"
    )
    unset = ("env", "-u", "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS")
    assert run(tmp_path, *unset, sys.executable, "-c", code).stdout.strip() == "300"
