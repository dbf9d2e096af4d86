"""How much the service takes on."""

from dataclasses import dataclass

RETRY_AFTER = {"Retry-After": "1"}
UPLOAD_SECONDS = 120
FRAME_BYTES = 16 << 20


@dataclass(frozen=True)
class ServiceLimits:
    upload_mb: int
    uploads: int
    """Being received, waiting for a core or being answered, at one time."""
    streams: int
