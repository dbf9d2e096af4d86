"""Other sites' pages, which may call only if the operator lists them."""

import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest
from playwright.sync_api import sync_playwright
from serve.browsing import OFFLINE
from serve.footage import photo
from servers import gestures_serve
from starlette.requests import HTTPConnection
from workspaces import landmark_workspace

from gesture_models.errors import GestureError
from gesture_models.serve.access import Access, checked_origin

TOKEN, ADMIN_TOKEN = "a/token+that=only,predicts", "a-token-that-also-retrains"
CALLS = """async ([service, token, picture]) => {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const body = new Uint8Array(picture);
  const ask = (path, options) => fetch(service + path, { headers, ...options }).then(
    async (answer) => (await answer.json()).label ?? answer.status, () => "blocked");
  const socket = new WebSocket(
    `${service.replace("http", "ws")}/v1/stream`, token ? ["bearer", encodeURIComponent(token)] : []);
  socket.onopen = () => socket.send(body);
  const streamed = new Promise((resolve) => {
    socket.onmessage = (message) => resolve(JSON.parse(message.data).predictions.pose.label);
    socket.onerror = () => resolve("blocked");
  });
  return [await ask("/v1/predict/pose", { method: "POST", body }), await streamed, await ask("/v1/tasks")];
}"""


@contextmanager
def site(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_listed_sites_page_gets_what_its_token_allows_and_another_gets_nothing(bundles, tmp_path):
    def calls(origin, token):
        page.goto(origin)
        return page.evaluate(CALLS, [service.url, token, list(photo("peace", 7))])

    root = landmark_workspace(tmp_path / "work")
    tokens = {"GESTURES_TOKEN": TOKEN, "GESTURES_ADMIN_TOKEN": ADMIN_TOKEN}
    with (
        site(tmp_path) as listed,
        site(tmp_path) as other,
        gestures_serve(root, bundles["pose"], "--allow-origin", f"{listed}/", **tokens) as service,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE) as browser,
    ):
        page = browser.new_page()
        # The browser sends this cookie for every port of the host.
        assert page.request.post(
            f"{service.url}/v1/session", headers={"Authorization": f"Bearer {ADMIN_TOKEN}"}
        ).ok
        assert calls(listed, TOKEN) == ["peace", "peace", 403]
        assert calls(listed, ADMIN_TOKEN) == ["peace", "peace", 200]
        assert calls(listed, None) == calls(listed, "not-the-right-token") == [401, "blocked", 401]
        assert calls(other, TOKEN) == ["blocked"] * 3
        headers = {"Origin": other, "Authorization": f"Bearer {TOKEN}"}
        assert httpx.get(f"{service.url}/v1/models", headers=headers, trust_env=False).status_code == 403


@pytest.mark.parametrize(
    ("origins", "path", "status"),
    [
        ([], "/v1/models", 403),
        (["https://app.example"], "/v1/models", None),
        (["https://app.example"], "/v1/retrain", 403),
    ],
)
def test_with_no_token_a_listed_site_only_predicts(origins, path, status):
    headers = [(b"host", b"localhost:8000"), (b"origin", b"https://app.example")]
    request = HTTPConnection({"type": "http", "path": path, "headers": headers})
    refusal = Access("127.0.0.1", None, None, origins).refusal(request)
    assert (refusal and refusal.status_code) == status


def test_an_origin_is_spelt_as_browsers_do():
    given = (
        "HTTPS://App.Example:443/",
        "http://[::1]:5173",
        "https://bücher.example",
        "capacitor://localhost",
    )
    spelt = [
        "https://app.example",
        "http://[::1]:5173",
        "https://xn--bcher-kva.example",
        "capacitor://localhost",
    ]
    assert list(map(checked_origin, given)) == spelt
    for text in ("*", "null", "app.example", "https://*.example", "https://app.example/page", "https://a..b"):
        with pytest.raises(GestureError, match="is not an origin"):
            checked_origin(text)
