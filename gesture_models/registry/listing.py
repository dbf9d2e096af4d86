"""What the registry holds, as plain values."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from gesture_models.files import read_json
from gesture_models.paths import Workspace
from gesture_models.runtime.store.embedded import MODEL_PREFIX
from gesture_models.runtime.store.lookup import Address

if TYPE_CHECKING:
    from gesture_models.registry.store import TaskStore


def version_rows(workspace: Workspace | None, task: str) -> list[dict[str, Any]]:
    """Oldest first. The embedded store is read without MLflow, whose start would be most of the wait."""
    if embedded := Address.of(workspace).embedded:
        if not embedded.is_read_only:
            embedded.relocate(embedded.artifacts)
        aliases, versions = embedded.aliases(MODEL_PREFIX + task), embedded.versions(MODEL_PREFIX + task)
        # Only its run can describe a version that was registered through MLflow itself.
        if all("behaviour" in tags for _, _, tags in versions):
            return [_row(*version, aliases) for version in versions]

    from gesture_models.registry.store import task_store

    with task_store(workspace, task, reading=True) as store:
        aliases = store.aliases()
        return [_row(int(one.version), one.creation_timestamp, one.tags, aliases) for one in store.versions()]


def _row(version: int, made_ms: int, tags: Mapping[str, str], aliases: Mapping[str, str]) -> dict[str, Any]:
    return {
        "version": version,
        "aliases": sorted(alias for alias, number in aliases.items() if number == str(version)),
        "created": datetime.fromtimestamp(made_ms // 1000, UTC).isoformat(),
        "test_macro_f1": float(tags["test_macro_f1"]) if "test_macro_f1" in tags else None,
        "licences": json.loads(tags.get("licences", "{}")),
        **{key: tags.get(key, "") for key in ("model", "tested_on", "verdict")},
    }


def provenance_of(store: "TaskStore", number: str) -> dict[str, Any]:
    version = store.version(number)
    run = store.client.get_run(store.run_id(number))
    with store.artifact(number, "evaluation/metrics.json") as file:
        sources = read_json(file)["sources"]
    with store.artifact(number, "verdicts") as folder:
        verdicts = [read_json(file) for file in sorted(folder.glob("*.json"))]
    return {
        "model": f"{store.task}/{number}",
        "run_id": run.info.run_id,
        **{key: version.tags.get(key) for key in ("git_commit", "git_dirty", "data_fingerprint")},
        "sources": sources,
        "params": dict(sorted(run.data.params.items())),
        "verdicts": [
            {key: value for key, value in verdict.items() if key != "metrics"} for verdict in verdicts
        ],
    }
