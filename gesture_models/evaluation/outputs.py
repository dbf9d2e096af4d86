"""The names of what an evaluation leaves in its folder."""

METRICS_FILE = "metrics.json"
ANSWERS_FILE = "answers.parquet"
CARD_FILE = "model_card.md"
PROBES_FOLDER = "probes"
