"""Labels pictures with the pose champion, through MLflow alone.

MLFLOW_TRACKING_URI=sqlite:///registry/mlflow.db python examples/mlflow_client.py PICTURE...
"""

import os
import sys
from pathlib import Path

# MLflow reports its use unless it is told not to, and reads this when it is imported.
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")

import mlflow

files = sys.argv[1:] or sys.exit(__doc__)
# By number, so that the version printed is the one that answered even if the alias moves meanwhile.
version = mlflow.MlflowClient().get_model_version_by_alias("gesture-pose", "champion").version
model = mlflow.pyfunc.load_model(f"models:/gesture-pose/{version}")

answers = model.predict([Path(file).read_bytes() for file in files], params={"mirrored": False})
for file, answer in zip(files, answers.itertuples(), strict=True):
    print(f"{file}: {answer.label} {answer.score:.2f} (version {version})")
