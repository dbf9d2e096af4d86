"""Cameras at RTSP and HTTP addresses. An address may hold a password, so only its host is ever shown."""

import errno
import logging
import math
import os
import re
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial

import av
import av.logging
from av.video.reformatter import VideoReformatter
from requests import certs

from gesture_models.errors import GestureError
from gesture_models.vision.media import Shot, Turn
from gesture_models.vision.videos import MOST_PIXELS, frame_pixels

SILENT_SECONDS = 5
# A stream can be joined only at a key frame, and some cameras send few.
FIRST_FRAME_SECONDS = 20
MOST_SECONDS_BEHIND = 2
SHORTEST_PAUSE, LONGEST_PAUSE = 0.1, 2.0

_ADDRESS = re.compile(
    r"(?P<scheme>(?i:rtsps?|https?))://(?P<login>[^/?#]*@)?"
    r"(?P<host>([\w.-]+|\[[0-9a-fA-F:.]+\])(:[0-9]{1,5})?)(?P<rest>[/?][^@]*)?"
)
_PICTURES = ("image2", "jpeg_pipe", "png_pipe")
_OPTIONS = {
    # No playlists, and nothing that a server could use to have a local file read.
    "format_whitelist": ",".join(
        ("rtsp", "mpjpeg", "mjpeg", "mpegts", "flv", "matroska", "mov", "h264", "hevc", *_PICTURES)
    ),
    "protocol_whitelist": "http,https,rtp,tcp,tls,udp",
    "pattern_type": "none",
    "allowed_media_types": "video",
    # A lost datagram smears the picture until the next key frame.
    "rtsp_flags": "prefer_tcp",
    "tls_verify": "1",
    # FFmpeg would otherwise listen for five seconds before it gave a frame.
    "analyzeduration": "100000",
    "fpsprobesize": "0",
    "max_pixels": str(MOST_PIXELS),
}
_ADVICE: dict[type[Exception], str] = {
    av.error.HTTPUnauthorizedError: "the user name or password was not accepted",
    av.error.HTTPNotFoundError: "it has no stream at that path",
    av.error.InvalidDataError: "what it sends is not video",
}

_log = logging.getLogger("gesture_models")


class _LostError(Exception):
    """Its text never holds the address."""


@dataclass(frozen=True)
class Address:
    name: str
    """Its scheme and host. Some cameras take their password in the path or the query."""
    url: str = field(repr=False)

    @classmethod
    def parse(cls, text: str) -> "Address":
        if not (text.isprintable() and (found := _ADDRESS.fullmatch(text.strip()))):
            raise GestureError(
                "The camera is not a number, or an address such as rtsp://USER:PASSWORD@HOST/PATH or "
                "http://HOST/PATH. In a password, write / ? # and % as %2F %3F %23 and %25. "
                "After the host, write @ as %40."
            )
        scheme = found["scheme"].lower()
        return cls(f"{scheme}://{found['host']}", scheme + found[0][len(scheme) :])


def network_shots(address: Address, stopped: threading.Event) -> Generator[Shot, None, None]:
    """Timed from the call. Once there has been a frame, it connects again for as long as it takes."""
    start, pause, is_known, is_lost = time.monotonic(), 0.0, False, False
    while not stopped.wait(pause):
        pause, cause = min(max(2 * pause, SHORTEST_PAUSE), LONGEST_PAUSE), ""
        has_given, asked_at = False, time.monotonic()
        try:
            with closing(_connection(address, start)) as shots:
                for shot in shots:
                    if is_lost:
                        _log.warning("Camera %s is back.", address.name)
                    pause, has_given, is_known, is_lost = SHORTEST_PAUSE, True, True, False
                    yield shot
        except Exception as error:  # FFmpeg's errors quote the address, so none may pass, even as a context.
            cause = _cause(error, address, time.monotonic() - asked_at)
        # An address of snapshots ends after each one, so only a connection that gave nothing is news.
        if has_given or is_lost:
            continue
        cause = cause or "it sent no frame"
        if not is_known:
            raise GestureError(f"Cannot open camera {address.name}: {cause}")
        _log.warning("Lost camera %s: %s. Trying again.", address.name, cause)
        is_lost = True


def _connection(address: Address, start: float) -> Generator[Shot, None, None]:
    """Ends when the camera does, or when so many frames have queued that it is better to join again."""
    trusted = {"ca_file": os.environ.get("SSL_CERT_FILE") or certs.where()}
    # Where an app has turned FFmpeg's log on, that would quote the address too.
    with (
        av.logging.Capture(),
        av.open(address.url, options=_OPTIONS | trusted, timeout=SILENT_SECONDS) as camera,
    ):
        if not camera.streams.video:
            raise _LostError("it sends no video")
        if camera.duration and camera.format.name not in ("rtsp", *_PICTURES):
            raise _LostError("this is a recording, not a live stream. Download it, and read it as a video")
        has_clock = not camera.format.flags & av.format.Flags.no_timestamps.value
        stream, scaler = camera.streams.video[0], VideoReformatter()
        stretch, offset = float(stream.sample_aspect_ratio or 1), math.inf
        for frame in _frames(camera, stream):
            seconds = now = time.monotonic() - start
            if has_clock and frame.time is not None:
                # The camera's clock has none of the network's jitter. Its promptest frame sets it by ours.
                offset = min(offset, now - frame.time)
                seconds = frame.time + offset
            if now - seconds > MOST_SECONDS_BEHIND:
                return
            yield Shot(seconds, partial(frame_pixels, frame, scaler, stretch, Turn()))


def _frames(camera: av.container.InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    stream.cctx.options = {"max_pixels": _OPTIONS["max_pixels"]}
    deadline = time.monotonic() + FIRST_FRAME_SECONDS
    for packet in camera.demux(stream):
        # The next key frame mends what one bad packet spoils.
        with suppress(av.error.InvalidDataError):
            for frame in stream.decode(packet):
                yield frame
                deadline = time.monotonic() + FIRST_FRAME_SECONDS
        if time.monotonic() > deadline:
            raise _LostError(f"no frame could be decoded for {FIRST_FRAME_SECONDS} s")


def _cause(error: Exception, address: Address, seconds: float) -> str:
    if isinstance(error, _LostError):
        return str(error)
    # FFmpeg has no error of its own for either of these.
    if seconds >= SILENT_SECONDS:
        return f"no answer for {SILENT_SECONDS} s"
    if "s://" in address.name and getattr(error, "errno", None) == errno.EIO:
        return "no secure connection could be made. To trust its own certificate, name that in SSL_CERT_FILE"
    return _ADVICE.get(type(error)) or getattr(error, "strerror", None) or type(error).__name__
