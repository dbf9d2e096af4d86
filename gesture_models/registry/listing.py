"""What the registry holds, as plain values."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from gesture_models.files import read_json
from gesture_models.registry.store import TaskStore, open_registry
from gesture_models.runtime.lookup import Address
from gesture_models.workspace import Workspace


def task_stores(workspace: Workspace | None, only: str | None = None) -> Iterator[TaskStore]:
    if tasks := [task for task in Address.of(workspace).tasks() if only in (None, task)]:
        with open_registry(workspace) as (client, address):
            yield from (TaskStore(client, address, task) for task in tasks)


def version_rows(store: TaskStore) -> list[dict[str, Any]]:
    aliases = store.aliases()
    return [
        {
            "version": int(version.version),
            "aliases": sorted(alias for alias, number in aliases.items() if number == str(version.version)),
            "created": datetime.fromtimestamp(version.creation_timestamp // 1000, UTC).isoformat(),
            "test_macro_f1": float(version.tags.get("test_macro_f1", 0)),
            "licences": json.loads(version.tags.get("licences", "{}")),
            **{key: version.tags.get(key, "") for key in ("model", "tested_on", "verdict")},
        }
        for version in store.versions()
    ]


def provenance_of(store: TaskStore, number: str) -> dict[str, Any]:
    version = store.version(number)
    run = store.client.get_run(str(version.run_id))
    with store.artifact(number, "evaluation/metrics.json") as file:
        sources = read_json(file)["sources"]
    with store.artifact(number, "verdicts") as folder:
        verdicts = [read_json(file) for file in sorted(folder.glob("*.json"))]
    return {
        "model": f"{store.task}/{number}",
        "run_id": version.run_id,
        **{key: version.tags.get(key) for key in ("git_commit", "git_dirty", "data_fingerprint")},
        "sources": sources,
        "params": dict(sorted(run.data.params.items())),
        "verdicts": [
            {key: value for key, value in verdict.items() if key != "metrics"} for verdict in verdicts
        ],
    }
