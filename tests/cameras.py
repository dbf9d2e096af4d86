"""Network cameras on loopback, all with one password."""

import base64
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import quote

from servers import running

USER, PASSWORD = "viewer", "s3cret/p@ss"
LOGIN = f"{USER}:{quote(PASSWORD, safe='')}"


def as_a_camera_encodes(video, file):
    """H.264 in one slice and with no reordering, and a key frame each second."""
    coding = (
        "-c:v",
        "libx264",
        "-preset",
        "veryfast",
        "-tune",
        "zerolatency",
        "-threads",
        "1",
        "-pix_fmt",
        "yuv420p",
    )
    keys = ("-force_key_frames", "expr:gte(t,n_forced)")
    subprocess.run(["ffmpeg", "-v", "error", "-i", video, "-an", *coding, *keys, file], check=True)
    return file


@contextmanager
def rtsp_camera(video, port):
    script = Path(__file__).with_name("rtsp_server.py")
    with running(
        video.parent, "/usr/bin/python3", "-I", script, video, port, USER, PASSWORD, port=port
    ) as server:
        server.url = f"rtsp://{LOGIN}@127.0.0.1:{port}/live"
        yield server


@contextmanager
def http_camera(pictures, files=(), port=0, tls=None):
    """`/mjpeg` streams `pictures`, 25 a second, and `/snapshot.jpg` gives the one that is due."""
    start, is_off, files = time.monotonic(), threading.Event(), dict(files)

    def due():
        return pictures[int((time.monotonic() - start) * 25) % len(pictures)]

    class Camera(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.partition("?")[0]
            if (
                self.headers["Authorization"]
                != "Basic " + base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
            ):
                self.answer(401, {"WWW-Authenticate": 'Basic realm="camera"', "Content-Length": "0"})
            elif path == "/mjpeg":
                self.answer(200, {"Content-Type": "multipart/x-mixed-replace; boundary=frame"})
                while not is_off.wait(0.04):
                    picture = due()
                    head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(picture)}\r\n\r\n"
                    self.wfile.write(head.encode() + picture + b"\r\n")
            else:
                body = due() if path == "/snapshot.jpg" else files.get(path, b"")
                self.answer(200 if body else 404, {"Content-Length": str(len(body))})
                self.wfile.write(body)

        def answer(self, status, headers):
            self.send_response_only(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()

        def handle(self):
            with suppress(OSError):
                super().handle()

    with ThreadingHTTPServer(("127.0.0.1", port), Camera) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http{'s' * bool(tls)}://{LOGIN}@127.0.0.1:{server.server_port}"
        finally:
            is_off.set()
            server.shutdown()
