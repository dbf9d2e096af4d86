"""Searching a workspace for a person, knowing nothing of where `forget` looks."""

import io
import json
import re
import unicodedata
import zipfile
from contextlib import suppress
from urllib.parse import quote

import pandas as pd


def contents(file):
    """Its bytes, and what compression hides in them."""
    yield (content := file.read_bytes())
    if content[:4] == b"PAR1":
        for _, cells in pd.read_parquet(io.BytesIO(content)).items():
            yield b"\n".join(one if isinstance(one, bytes) else str(one).encode() for one in cells)
    elif content[:2] == b"PK":
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(content)) as archive:
            yield from map(archive.read, archive.namelist())


def traces(root, name, needles=()):
    """The files outside .git whose path or content has the name, in any case or encoding, or a needle."""
    forms = {
        unicodedata.normalize(form, one)
        for form in ("NFC", "NFD")
        for one in (name, name.lower(), name.upper())
    }
    forms |= {written for one in forms for written in (json.dumps(one)[1:-1], quote(one))}
    named = re.compile(b"(%b)(?![a-z])" % b"|".join(re.escape(one.encode().lower()) for one in forms))
    wanted = re.compile(b"|".join(re.escape(needle) for needle in needles) or b"(?!)")
    found, searched = [], {}
    for path in sorted(root.rglob("*")):
        relative = path.relative_to(root)
        if ".git" in relative.parts:
            continue
        if named.search(str(relative).encode().lower()):
            found.append(str(relative))
        elif path.is_file():
            if (key := hash(path.read_bytes())) not in searched:
                searched[key] = any(named.search(one.lower()) or wanted.search(one) for one in contents(path))
            found += [str(relative)] * searched[key]
    return found
