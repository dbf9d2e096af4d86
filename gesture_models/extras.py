"""Telling a user how to install an extra that a command needs."""

import json
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote, urlsplit

from gesture_models.console import say
from gesture_models.errors import GestureError

DISTRIBUTION = "gesture-models"
EXTRA_MODULES = {
    "platform": "albumentations dvc great_expectations jinja2 keras matplotlib networkx onnx prefect "
    "pyarrow ruamel scipy sklearn tensorflow threadpoolctl wheel",
    "keys": "pynput",
    "team": "boto3 prefect_ray psycopg2 ray",
}


@contextmanager
def missing_extras_explained() -> Iterator[None]:
    """Ends the program with the install command, in place of a traceback."""
    try:
        yield
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        for extra in (extra for extra, modules in EXTRA_MODULES.items() if package in modules.split()):
            say(f"Error: this needs the {extra} extra. Install it with: {install_command(extra)}")
            sys.exit(GestureError.exit_status)
        raise


def install_command(extra: str) -> str:
    """From where this copy came. The package is on no index, where its bare name could be anyone's."""
    from importlib import metadata

    origin = json.loads(metadata.distribution(DISTRIBUTION).read_text("direct_url.json") or "{}")
    if "url" not in origin:
        return f"pip install '.[{extra}]'  # in the project's clone"
    url = origin["url"]
    if origin.get("dir_info", {}).get("editable"):
        return shlex.join(["pip", "install", "--editable", f"{unquote(urlsplit(url).path)}[{extra}]"])
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    return shlex.join(["pip", "install", f"{DISTRIBUTION}[{extra}] @ {url}"])
