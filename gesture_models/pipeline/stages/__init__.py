"""One module per stage of dvc.yaml, each with a `run`. A stage imports only what it uses."""

STAGES = {
    "stamp": None,
    "render": "starter",
    "scan": None,
    "ingest": "sources",
    "validate": "tasks",
    "split": "tasks",
    "augment": "tasks",
    "train": "models",
    "evaluate": "models",
    "register": "tasks",
    "summary": None,
}
"""Each stage, and the block of params.yaml that it runs once for each entry of."""
