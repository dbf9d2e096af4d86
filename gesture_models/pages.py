"""Report pages. Each stands alone: no script, and nothing loaded from outside its folder."""

import re
from pathlib import Path
from typing import Any

import jinja2

from gesture_models.files import write_atomically


def markdown_text(value: object) -> str:
    return re.sub(r"([\\`*\[\]<>|&#])", r"\\\1", " ".join(str(value).split()))


def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.1%}"


def render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gesture_models"),
        autoescape=template.endswith(".html"),
        finalize=markdown_text if template.endswith(".md") else None,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["percent"] = percent
    return environment.get_template(template).render(values)


def write_page(path: Path, template: str, **values: Any) -> None:
    write_atomically(path, render(template, **values))
