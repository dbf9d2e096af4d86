"""Decoding videos and animations as a player shows them, with FFmpeg."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import IO, Any

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter
from PIL import Image

from gesture_models.errors import MediaError
from gesture_models.vision.limits import MAX_MEMORY, check_length, checked_memory
from gesture_models.vision.media import DEFAULT_FPS, KEPT_BYTES, Shot, Size, Turn, fitted
from gesture_models.vision.pictures import opaque

_ANIMATIONS = ("gif", "apng", "webp_anim")
# FFmpeg also takes playlists, by which a few uploaded lines of text would have it read other files.
_CONTAINERS = (
    *_ANIMATIONS,
    *("mov", "matroska", "avi", "asf", "flv", "ogg", "mpeg", "mpegts", "mxf", "dv", "ivf", "yuv4mpegpipe"),
    *("h264", "hevc", "m4v", "mpegvideo"),
)
# A decoder may hold 16 frames for reference, beside those that it works on. An animation's holds
# only a few, of four bytes a pixel.
_FRAMES_HELD = 20
# H.264 does hold that many even at 4K, and tables of a like size for each.
_H264_FRAMES_HELD = 40
MOST_PIXELS = MAX_MEMORY // _FRAMES_HELD
_OPTIONS = {
    "format_whitelist": ",".join(_CONTAINERS),
    "protocol_whitelist": "none",
    # FFmpeg decodes a frame as it opens a file, and a later one may be larger than the header said.
    "max_pixels": str(MOST_PIXELS),
}
_NOT_FOOTAGE = Disposition.attached_pic | Disposition.still_image | Disposition.dependent
# These state no length, so only their last bytes show that they are whole.
_ENDINGS = {"gif": rb"\0;|\0\Z", "apng": rb"IEND"}
# Browsers show a frame for a tenth of a second if it asks for a hundredth or less.
_HASTY_DELAY, _HASTY_DELAY_SHOWN = 0.0105, 0.1
# Joined recordings each start their clock again. FFmpeg's own player closes such jumps too.
_JUMP_BACK_SECONDS, _JUMP_ON_SECONDS = 1, 10
# These index their key frames, and keep one clock. In the rest, packets are read past without being decoded.
_SEEKABLE = ("mov", "matroska", "avi")
# A key frame may be shown a few frames later than its packet says.
_REORDERING_SECONDS = 0.5
_MOST_PACKETS_HELD = 600
_FAR_SECONDS = 1e6
_LEAST_SHARE_OF_STATED = 0.9
_LAST_FRAME_SECONDS = 0.25


class Video:
    """One pass through a file."""

    def __init__(self, file: IO[bytes], container: InputContainer, name: object) -> None:
        self._file, self._container, self._name = file, container, name
        self._format = container.format.name
        footage = [stream for stream in container.streams.video if not stream.disposition & _NOT_FOOTAGE]
        if not footage or footage[0].cctx is None:
            raise MediaError(name, "not a picture or video that can be read")
        self._stream = max(footage, key=lambda one: (one.frames != 1, Disposition.default in one.disposition))
        self._tick = float(self._stream.time_base or 1)
        decoder = self._stream.cctx
        self._size = decoder.width, decoder.height
        if not all(self._size) or not decoder.format:
            raise MediaError(
                name, f"damaged, or its frames are over the limit of {MOST_PIXELS / 1e6:.0f} megapixels"
            )
        bytes_a_pixel = 1 if self._format in _ANIMATIONS else decoder.format.padded_bits_per_pixel / 8
        held = _H264_FRAMES_HELD if decoder.name == "h264" else _FRAMES_HELD
        self.memory = checked_memory(self._size, held * bytes_a_pixel, name) + KEPT_BYTES

    def seconds(self) -> float:
        """From the first frame to the last, with nothing decoded. Refuses what is too long for a clip."""
        times = []
        for packet in self._packets():
            times.append(None if packet.is_discard else _time_of(packet))
            check_length(len(times), self._size, self._name)
        shown = [time for time in times if time is not None]
        check_length(len(shown), self._size, self._name)
        return (max(shown) - min(shown)) * self._tick

    def origin(self) -> int:
        """The first frame's time on the file's own clock."""
        for frame in self._frames(self._packets()):
            return frame.best_effort_timestamp or 0
        raise MediaError(self._name, "holds no frames")

    def length(self, origin: int) -> float:
        """In seconds, to the end of the last frame, however long that is. Nothing is decoded."""
        self._seek(origin + round(_FAR_SECONDS / self._tick))
        packets = (packet for packet in self._packets() if not packet.is_discard)
        ends = ((_time_of(packet) or 0) + self._ticks(packet.duration) for packet in packets)
        if (end := max(ends, default=origin)) <= origin:
            raise MediaError(self._name, "holds no frames")
        return (end - origin) * self._tick

    def shots(self, since: float = 0, origin: int | None = None) -> Iterator[Shot]:
        """Times start at 0 and rise. Of two frames with one time, the first is shown.

        With the `origin`, it may start at a key frame shortly before `since`.
        """
        packets, scaler = self._packets(), VideoReformatter()
        if origin is not None and since > _REORDERING_SECONDS and self._format not in _ANIMATIONS:
            packets = self._packets_from(origin + round((since - _REORDERING_SECONDS) / self._tick))
        stretch = float(self._stream.sample_aspect_ratio or 1)
        start, last, frame, turn = origin, None, None, None
        for frame in self._frames(packets):
            time = frame.best_effort_timestamp
            if time is None:
                time = 0 if last is None else last + self._ticks(frame.duration)
            if last is None or time > last:
                start, last = time if start is None else start, time
                turn = turn or _turn_of(frame)
                yield Shot((time - start) * self._tick, partial(frame_pixels, frame, scaler, stretch, turn))
        if frame is None:
            raise MediaError(self._name, "holds no frames")
        if frame.is_corrupt:
            raise MediaError(self._name, "truncated: its last frame is incomplete")

    def _frames(self, packets: Iterator[Any]) -> Iterator[av.VideoFrame]:
        decoder = self._stream.cctx
        decoder.options = {"max_pixels": _OPTIONS["max_pixels"]}
        # Callers already use every core, each on a file of its own.
        decoder.thread_count = 1
        for packet in packets:
            yield from self._stream.decode(packet)
        yield from self._stream.decode(None)

    def _seek(self, time: int) -> None:
        if self._format.startswith(_SEEKABLE):
            # Where that fails, reading goes on from the start.
            with suppress(av.FFmpegError):
                self._container.seek(time, stream=self._stream)

    def _packets_from(self, time: int) -> Iterator[Any]:
        """From the last key frame before `time`."""
        self._seek(time)
        packets = self._packets()
        held: list[Any] = []
        for packet in packets:
            is_late = (_time_of(packet) or 0) > time
            if packet.is_keyframe and not is_late:
                held.clear()
            held.append(packet)
            if is_late or len(held) > _MOST_PACKETS_HELD:
                break
        yield from held
        yield from packets

    def _packets(self) -> Iterator[Any]:
        """The video's own, from its first key frame, on a clock that runs on."""
        may_jump = av.format.Flags.ts_discont.value & self._container.format.flags
        end, due, offset, last = 0.0, None, 0, None
        for packet in self._container.demux():
            if packet.size and (stated := _time_of(packet)) is not None:
                end = max(end, (stated + (packet.duration or 0)) * float(packet.time_base))
            if packet.stream is not self._stream or not packet.size or not (last or packet.is_keyframe):
                continue
            if self._format == "avi":
                # It stores only the order of decoding, and FFmpeg's guesses at the rest are out of order.
                packet.pts = None
            if self._format in _ANIMATIONS or _time_of(packet) is None:
                packet.pts, packet.dts = None, due or 0
            elif packet.dts is not None:
                jump = 0 if due is None else packet.dts + offset - due
                if may_jump and not -_JUMP_BACK_SECONDS < jump * self._tick < _JUMP_ON_SECONDS:
                    offset -= jump
                packet.dts += offset
                packet.pts = None if packet.pts is None else packet.pts + offset
            due = None if packet.dts is None else packet.dts + self._ticks(packet.duration)
            last = packet
            yield packet
        self._check_whole(end, last)

    def _ticks(self, duration: int | None) -> int:
        if self._format in _ANIMATIONS and (duration or 0) * self._tick < _HASTY_DELAY:
            return round(_HASTY_DELAY_SHOWN / self._tick)
        return duration or max(round(1 / float(self._stream.guessed_rate or DEFAULT_FPS) / self._tick), 1)

    def _check_whole(self, end: float, last: Any) -> None:
        """`end` is that of any stream, since the stated length may be that of the sound."""
        size, stated = self._file.seek(0, os.SEEK_END), (self._container.duration or 0) / av.time_base
        if self._format == "avi":
            # FFmpeg scales the duration down to the bytes that are left, but not the count of frames.
            stated = self._stream.frames * self._tick
        elif self._container.duration_estimation_method != "stream" or self._format in _ANIMATIONS:
            stated = 0
        is_short = end + _LAST_FRAME_SECONDS < _LEAST_SHARE_OF_STATED * stated
        if self._format.startswith("mov"):
            # An edit may outlast its frames, but the index says where each one is.
            is_short = any(entry.pos + entry.size > size for entry in self._stream.index_entries[-1:])
        if is_short:
            # A seek may have passed all that is left.
            reached = f"at {end:.1f} s of" if end else "before"
            raise MediaError(self._name, f"truncated: ends {reached} {stated:.1f} s")
        self._file.seek(max(size - 32, 0))
        if (last and last.is_corrupt) or not re.search(_ENDINGS.get(self._format, b""), self._file.read()):
            raise MediaError(self._name, "truncated: its last frame is incomplete")


@contextmanager
def open_video(file: IO[bytes], name: object) -> Iterator[Video]:
    try:
        container = av.open(_Nameless(file), "r", options=_OPTIONS)
    except av.FFmpegError as error:
        raise MediaError(name, "not a picture or video that can be read") from error
    try:
        with container:
            yield Video(file, container, name)
    except av.FFmpegError as error:
        raise MediaError(name, f"damaged or truncated ({error.strerror})") from error


class _Nameless:
    """FFmpeg would take a file's name as a hint of its format, or as a pattern."""

    def __init__(self, file: IO[bytes]) -> None:
        self.read, self.seek, self.tell = file.read, file.seek, file.tell
        file.seek(0)


def _time_of(packet: Any) -> int | None:
    return packet.dts if packet.pts is None else packet.pts


def frame_pixels(
    frame: av.VideoFrame, scaler: VideoReformatter, stretch: float, turn: Turn, edge: int
) -> tuple[np.ndarray, Size]:
    size = max(round(frame.width * stretch), 1), frame.height
    has_alpha = any(component.is_alpha for component in frame.format.components)
    way = "BICUBIC" if max(size) < 2 * edge else "AREA"
    layout = "rgba" if has_alpha else "rgb24"
    rgb = scaler.reformat(frame, *fitted(size, edge), layout, interpolation=way, threads=1).to_ndarray()
    return turn.upright(np.asarray(opaque(Image.fromarray(rgb))) if has_alpha else rgb, size)


def _turn_of(frame: av.VideoFrame) -> Turn:
    """A display matrix takes the stored (x, y) to (a x + c y, b x + d y)."""
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return Turn()
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    return Turn(True, c < 0, b < 0) if abs(b) > abs(a) else Turn(False, a < 0, d < 0)
