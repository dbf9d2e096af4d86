"""Headless Chromium, with a video file as its camera."""

import shutil
from contextlib import contextmanager

import cv2
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 120_000
OFFLINE = ("--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update")

expect.set_options(timeout=PATIENCE_MS)


def camera_file(path, frames, fps):
    """Y4M, which Chromium plays in a loop."""
    height, width = frames[0].shape[:2]
    with path.open("wb") as file:
        file.write(f"YUV4MPEG2 W{width} H{height} F{round(fps)}:1 Ip A1:1 C420jpeg\n".encode())
        for frame in frames:
            file.write(b"FRAME\n" + cv2.cvtColor(frame, cv2.COLOR_RGB2YUV_I420).tobytes())
    return path


@contextmanager
def open_page(url, camera=None, **options):
    """Fails if the page threw, broke its content security policy or asked another address for anything."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert chromium, "These tests need Chromium on the PATH"
    fake = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={camera}"]
    arguments = [*OFFLINE, *(["--use-fake-ui-for-media-stream", *fake] if camera else [])]
    origin, faults = "/".join(url.split("/")[:3]), []
    own = (f"{origin}/", f"blob:{origin}/", "data:")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=arguments) as browser,
    ):
        page = browser.new_page(**options)
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.goto(url)
        try:
            yield page
        finally:
            assert not faults
