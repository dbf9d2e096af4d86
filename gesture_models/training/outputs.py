"""The names of what training leaves in a model's folder."""

BUNDLE_FOLDER = "bundle"
FOLDS_FILE = "folds.parquet"
HISTORY_FILE = "history.json"
RECIPE_FILE = "recipe.json"
SEEN_FILE = "seen.parquet"
TIMING_FILE = "timing.json"
WEIGHTS_FILE = "weights.npz"
