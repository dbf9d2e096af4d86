"""Settings that our libraries read once, at import."""

import os
import warnings

NO_CALLS_HOME = {
    "DO_NOT_TRACK": "1",
    "DVC_NO_ANALYTICS": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "NO_ALBUMENTATIONS_UPDATE": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "RAY_USAGE_STATS_ENABLED": "0",
}

NO_NOISE = {
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "OPENCV_FFMPEG_LOGLEVEL": "-8",
    "OPENCV_LOG_LEVEL": "SILENT",
}

PREFECT_START_SECONDS = 300
# Prefect's own 20 s is too short for its temporary server on a busy machine.
NO_HURRY = {"PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": str(PREFECT_START_SECONDS)}


def set_library_defaults() -> None:
    """Leaves alone whatever the user has set."""
    for name, value in (NO_CALLS_HOME | NO_HURRY).items():
        os.environ.setdefault(name, value)


def quieten_libraries() -> None:
    """For our own processes only: an app's log levels and warning filters are the app's."""
    for name, value in NO_NOISE.items():
        os.environ.setdefault(name, value)
    # We have a size limit of our own, and a damaged EXIF block does not make a picture unusable.
    warnings.filterwarnings("ignore", ".*(EXIF|Truncated File Read|decompression bomb)", module=r"PIL\..*")
