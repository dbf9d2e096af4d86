"""From an empty registry to a newly taught gesture, with one service running throughout."""

import sys
from itertools import product

import httpx
import pytest
from playwright.sync_api import expect
from serve.browsing import camera_file, open_page
from serve.footage import held, photo
from serve.load import under_load, wait_for_version
from servers import gestures_serve, wait_until
from workspaces import REPOSITORY, landmark_workspace, run

from gesture_models.files import read_json, write_atomically
from gesture_models.sources.listing import SYNTHETIC_MARKER

KNOWN = ["fist", "open_palm", "peace"]
LABEL, PERSON = "../<b>=1+1 ${x}", "../x"
RETRAINING_MS = 900_000


@pytest.fixture(scope="module")
def school(tmp_path_factory, with_empty_registry):
    """Smaller than the default workspace, with the same split, augmentation and gates."""
    root = landmark_workspace(
        tmp_path_factory.mktemp("teaching") / "work",
        tasks={"pose": {"input": "stills", "labels": KNOWN}},
        sources={
            "drawn": {"kind": "folder", "path": "data/drawn", "task": "pose", "pattern": "{person}/{label}/*"}
        },
    )
    write_atomically(root / "data/drawn" / SYNTHETIC_MARKER, "")
    for person in range(14):
        for label, take in product(KNOWN, range(3)):
            file = root / f"data/drawn/p{person}/{label}/{take}.jpg"
            write_atomically(file, photo(label, 100 * take + person))
    with_empty_registry(root)
    with (
        gestures_serve(root) as service,
        httpx.Client(base_url=service.url, timeout=120, trust_env=False) as client,
    ):
        before = [client.get(path).status_code for path in ("/healthz", "/readyz")]
        before.append(client.post("/v1/predict/pose", content=photo("fist")).status_code)
        run(root, "dvc", "repro")
        wait_until(lambda: client.get("/readyz").is_success, 120, "the first champion")
        yield root, service, client, before
        assert "Traceback" not in service.log.read_text()


def test_the_service_starts_with_no_champion_and_picks_up_the_first(school):
    _, _, client, before = school
    assert before == [200, 503, 503]
    answer = client.post("/v1/predict/pose", content=photo("fist", 50)).json()
    assert (answer["label"], answer["version"]) == ("fist", "1")


def test_the_plain_mlflow_example_uses_the_champion(school, tmp_path):
    (picture := tmp_path / "hand.jpg").write_bytes(photo("peace", 50))
    store = f"sqlite:///{school[0]}/registry/mlflow.db"
    result = run(
        tmp_path, sys.executable, REPOSITORY / "examples/mlflow_client.py", picture, MLFLOW_TRACKING_URI=store
    )
    assert result.stdout.startswith(f"{picture}: peace ") and "(version 1)" in result.stdout


def test_a_gesture_is_taught_in_the_page_and_rolled_back_under_load(school, tmp_path):
    root, service, client, _ = school
    with open_page(
        f"{service.url}/#record", camera_file(tmp_path / "camera.y4m", held("rock", 67), 10)
    ) as page:
        page.fill("#record-label", LABEL)
        page.fill("#record-person", PERSON)
        page.click("#record-start")
        expect(page.locator("#record-outcome")).to_contain_text("Kept 20 of 20")
        expect(page.locator("#gallery h3")).to_have_text(f"{LABEL} 20 stills by {PERSON}")
        expect(page.locator("#record-advice")).to_be_empty()

        page.get_by_role("link", name="Go to retraining").click()
        expect(page.locator("[data-task=pose] .heading")).to_contain_text("version 1")
        page.get_by_role("button", name="Retrain").click()
        expect(page.locator("#retrain-steps .done").first).to_be_visible(timeout=RETRAINING_MS)
        assert client.post("/v1/retrain").status_code == 409
        expect(page.locator("#retrain-stop")).to_be_hidden(timeout=RETRAINING_MS)
        assert "Finished" in page.inner_text("#retrain-outcome"), page.text_content("#retrain-log")
        expect(page.locator(".leaderboard")).to_contain_text("champion, version 2")
        expect(page.locator("[data-task=pose] .heading")).to_contain_text("version 2")
        expect(page.locator(".labels")).to_contain_text(LABEL)
        page.get_by_text("Data report").click()
        with page.expect_popup() as opened:
            page.get_by_role("link", name="Open the whole report").click()
        expect(opened.value.locator("body")).to_contain_text(LABEL)
        opened.value.close()

        page.get_by_role("link", name="Live").click()
        expect(page.locator("#seen")).to_contain_text(LABEL)
        expect(page.locator("#events")).to_contain_text("pose/2")

    assert len(list((root / "data/raw/recorded_pose").glob("*/*/*.jpg"))) == 20
    tested = read_json(root / "reports/verdicts/pose.json")["verdicts"][0]["metrics"]["test"]["by_label"]
    assert set(KNOWN) <= set(tested), "the old gestures must still be gated"

    with under_load(service.port, [photo("fist"), photo("peace")], clients=3) as answers:
        wait_for_version(answers, "2")
        run(root, "gestures", "rollback", "pose")
        wait_for_version(answers, "1")
    assert {status for status, _ in answers} == {200}
