"""Naming files by content, reading them, and writing them so that a kill cannot leave one half done."""

import csv
import hashlib
import io
import json
import uuid
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from gesture_models.errors import GestureError

DIGEST_BYTES = 16

Record = TypeVar("Record")


def file_digest(path: str | Path) -> bytes:
    digest = hashlib.sha256()
    with open(path, "rb", buffering=0) as file:
        while chunk := file.read(1 << 17):
            digest.update(chunk)
    return digest.digest()[:DIGEST_BYTES]


def joined_digest(digests: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(digests)).hexdigest()[: 2 * DIGEST_BYTES]


def value_digest(*values: object) -> str:
    """A stable name for plain values, the same in every process."""
    return joined_digest([repr(values).encode()])


def write_atomically(path: Path, content: bytes | str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


def write_json(path: Path, value: Any) -> None:
    """Plain values, and dataclasses of them."""
    write_atomically(path, json.dumps(value, indent=2, ensure_ascii=False, default=vars) + "\n")


def write_csv(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    csv.writer(text := io.StringIO(), lineterminator="\n").writerows(rows)
    write_atomically(path, text.getvalue())


def read_text(path: Path, most_bytes: int) -> str:
    try:
        if path.stat().st_size > most_bytes:
            raise GestureError(f"{path}: over the limit of {most_bytes >> 20} MB")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise GestureError(f"{path}: not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise GestureError(f"{path}: {error.strerror}") from error


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def read_record(path: Path, kind: type[Record]) -> Record:
    from pydantic import TypeAdapter

    return TypeAdapter(kind).validate_json(path.read_bytes())
