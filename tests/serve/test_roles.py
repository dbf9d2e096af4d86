"""What each token allows, over HTTP and in the page."""

import re

import httpx
import pytest
from playwright.sync_api import expect
from serve.browsing import camera_file, open_page
from serve.footage import held, photo
from servers import gestures_serve
from workspaces import landmark_workspace

TOKEN, ADMIN_TOKEN = "a-token-that-only-predicts", "a-token-that-also-retrains"
PEACE = photo("peace")
RECORD = "/v1/tasks/pose/recordings?label=peace&person=p1"


def client_of(service, token):
    headers = {"Authorization": f"Bearer {token}"}
    return httpx.Client(base_url=service.url, headers=headers, timeout=120, trust_env=False)


@pytest.fixture(scope="module")
def guarded(bundles, tmp_path_factory):
    root = landmark_workspace(tmp_path_factory.mktemp("guarded") / "work")
    (root / "reports/report.html").write_text("A report")
    tokens = {"GESTURES_TOKEN": TOKEN, "GESTURES_ADMIN_TOKEN": ADMIN_TOKEN}
    with gestures_serve(root, bundles["pose"], **tokens) as service, client_of(service, ADMIN_TOKEN) as admin:
        service.recording = admin.post(RECORD, content=PEACE).json()["id"]
        yield service


def test_only_the_admin_token_opens_the_workspace(guarded):
    with client_of(guarded, TOKEN) as user, client_of(guarded, ADMIN_TOKEN) as admin:
        closed = [
            (method, path.format(task="pose", recording=guarded.recording))
            for path, methods in admin.get("/openapi.json").json()["paths"].items()
            for method, operation in methods.items()
            if operation["tags"] == ["Workspace"]
        ]
        assert len(closed) >= 9
        for as_a_browser in (False, True):
            if as_a_browser:
                user.post("/v1/session")
                del user.headers["Authorization"]
            for method, path in (*closed, ("get", "/reports/report.html")):
                assert user.request(method, path).status_code == 403, path
                assert method != "get" or admin.get(path).status_code == 200, path
            for client in (user, admin):
                assert client.post("/v1/predict/pose", content=PEACE).json()["label"] == "peace"
                assert client.post("/v1/views/skin", content=PEACE).is_success
                assert client.get("/v1/models").json()["workspace"] is (client is admin)
        assert admin.get("/v1/retrain").json()["state"] == "idle"


def test_with_no_admin_token_nobody_can_record_or_retrain(bundles, tmp_path):
    root = landmark_workspace(tmp_path / "work")
    with (
        gestures_serve(root, bundles["pose"], GESTURES_TOKEN=TOKEN) as service,
        client_of(service, TOKEN) as user,
    ):
        for path in (RECORD, "/v1/retrain"):
            assert user.post(path, content=PEACE).status_code == 403
            assert path not in user.get("/openapi.json").json()["paths"]
        offered = user.get("/v1/models").json()
        assert not offered["workspace"] and not offered["admin_token"]
    assert "GESTURES_ADMIN_TOKEN is not set" in service.log.read_text()


def test_the_page_serves_a_user_then_an_admin_who_signs_out(guarded, tmp_path):
    def give(token):
        page.fill("#token", token)
        page.press("#token", "Enter")

    camera = camera_file(tmp_path / "camera.y4m", held("peace", 2), 5)
    with open_page(guarded.url, camera, viewport={"width": 360, "height": 740}) as page:
        record = page.get_by_role("link", name="Record", exact=True)
        give(TOKEN)
        expect(page.locator("#seen")).to_contain_text("peace")
        page.get_by_role("link", name="Models").click()
        expect(page.locator("#tasks")).to_contain_text("Serving")
        for hidden in (record, page.locator("#retrain")):
            expect(hidden).to_be_hidden()

        page.get_by_role("button", name="Admin").click()
        for token, problem in (("wrong", "not accepted"), (TOKEN, "only predicts")):
            give(token)
            expect(page.locator("#sign-in-problem")).to_contain_text(problem)
        page.get_by_role("button", name="Cancel").click()
        page.get_by_role("button", name="Admin").click()
        give(ADMIN_TOKEN)
        expect(page.locator("#retrain-start")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        record.click()
        page.locator(".take img").scroll_into_view_if_needed()
        expect(page.locator(".take img")).not_to_have_js_property("naturalWidth", 0)

        page.get_by_role("button", name="Sign out").click()
        expect(page.locator("#sign-in-title")).to_have_text(re.compile("needs its token"))
        assert page.locator(".take").count() == 0
        assert page.request.get(f"{guarded.url}/v1/tasks").status == 401
