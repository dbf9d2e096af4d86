"""Where a workspace keeps things."""

import os
from dataclasses import dataclass
from pathlib import Path

from gesture_models.errors import GestureError


@dataclass(frozen=True)
class Workspace:
    root: Path
    """Holds params.yaml and the stage outputs."""
    home: Path
    """Holds raw data, the cache and the registry. A queued experiment has a root of its own."""

    @classmethod
    def at(cls, root: Path) -> "Workspace":
        return cls(root.resolve(), root.resolve())

    @classmethod
    def nearest(cls) -> "Workspace | None":
        for folder in (Path.cwd(), *Path.cwd().parents):
            if (folder / "params.yaml").is_file() and (folder / "registry").is_dir():
                return cls.at(folder)
        return None

    @classmethod
    def find(cls) -> "Workspace":
        if workspace := cls.nearest():
            return workspace
        raise GestureError(
            f"{Path.cwd()} is not in a workspace (a folder with params.yaml and registry/). "
            "Make one with `gestures init DIR`."
        )

    @classmethod
    def of_stage(cls) -> "Workspace":
        root = cls.find().root
        is_experiment_copy = in_experiment() and "DVC_ROOT" in os.environ
        return cls(root, Path(os.environ["DVC_ROOT"]).resolve() if is_experiment_copy else root)

    def source_path(self, path: str) -> Path:
        expanded = Path(path).expanduser()
        is_stage_output = (self.root / expanded).is_relative_to(self.starter)
        return (self.root if is_stage_output else self.home) / expanded

    @property
    def params(self) -> Path:
        return self.root / "params.yaml"

    @property
    def gates(self) -> Path:
        return self.root / "registry/gates.yaml"

    @property
    def forgotten(self) -> Path:
        return self.home / "forgotten.jsonl"

    @property
    def registry(self) -> Path:
        return self.home / "registry"

    @property
    def prefect(self) -> Path:
        return self.registry / "prefect"

    @property
    def raw(self) -> Path:
        return self.home / "data/raw"

    @property
    def trash(self) -> Path:
        return self.home / "data/trash"

    @property
    def flow_lock(self) -> Path:
        return self.root / ".dvc/tmp/flow.lock"

    @property
    def cache(self) -> Path:
        return self.home / "data/cache"

    @property
    def stat_cache(self) -> Path:
        return self.cache / "stats.db"

    @property
    def starter(self) -> Path:
        return self.root / "data/starter"

    @property
    def stamps(self) -> Path:
        return self.root / "data/stamps"

    def listing(self, source: str) -> Path:
        return self.root / f"data/listings/{source}.jsonl"

    def manifest(self, task: str, source: str) -> Path:
        return self.root / f"data/manifests/{task}/{source}.parquet"

    def source_note(self, task: str, source: str) -> Path:
        return self.manifest(task, source).with_suffix(".json")

    def validated(self, task: str) -> Path:
        return self.root / f"data/validated/{task}.parquet"

    def split(self, task: str) -> Path:
        return self.root / f"data/splits/{task}.parquet"

    def ledger(self, task: str) -> Path:
        return self.root / f"data/ledgers/{task}.parquet"

    def augmentation(self, task: str) -> Path:
        return self.root / f"data/augmentation/{task}.json"

    def trained(self, task: str, model: str) -> Path:
        return self.root / f"data/models/{task}/{model}"

    def report(self, task: str) -> Path:
        return self.root / f"reports/{task}"

    def evaluated(self, task: str, model: str) -> Path:
        return self.report(task) / "models" / model

    def verdicts(self, task: str) -> Path:
        return self.root / f"reports/verdicts/{task}.json"


def in_experiment() -> bool:
    return "DVC_EXP_NAME" in os.environ
