"""What a file's name says about it."""

import re

PICTURE_SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".bmp", ".webp", ".tif", ".tiff"),
    *(".avif", ".heic", ".heif", ".hif"),
)
VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".qt", ".3gp", ".3g2", ".avi", ".mkv", ".webm", ".wmv", ".asf", ".flv", ".f4v"),
    *(".ogv", ".mpg", ".mpeg", ".vob", ".mts", ".m2ts", ".m2t", ".ts", ".mxf", ".dv", ".ivf", ".y4m"),
    *(".h264", ".264", ".h265", ".hevc", ".m2v", ".gif", ".apng"),
)

_DIGITS = re.compile(r"([0-9]+)")


def is_picture(name: str) -> bool:
    return name.lower().endswith(PICTURE_SUFFIXES) and not name.startswith(".")


def is_video(name: str) -> bool:
    return name.lower().endswith(VIDEO_SUFFIXES) and not name.startswith(".")


def by_number(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts `2.jpg` before `10.jpg`."""
    return [int(part) if index % 2 else part for index, part in enumerate(_DIGITS.split(name.lower()))], name


def last_number(name: str) -> int | None:
    numbers = _DIGITS.findall(name.rpartition("/")[2].rsplit(".", 1)[0])
    return int(numbers[-1]) if numbers else None


def depth_files(color_name: str) -> tuple[str, str] | None:
    """The depth and confidence maps that Senz3D keeps beside `1-color.png`."""
    take, found, _ = color_name.rpartition("-color.")
    return (f"{take}-depth.bin", f"{take}-conf.bin") if found else None
