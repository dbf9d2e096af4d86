"""What the checks leave beside their page. Importing this loads nothing heavy."""

from dataclasses import dataclass
from typing import Any

SUMMARY_FILE = "summary.json"
SUBJECTS = ("data", "split")


@dataclass(frozen=True)
class DataReport:
    findings: list[str]
    tables: dict[str, dict[str, dict[str, Any]]]
    """Heading to row to column."""
