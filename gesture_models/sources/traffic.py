"""The source that a service's kept inputs join once they are labelled. `folder` reads it."""

PREFIX = "traffic_"


def source_name(task: str) -> str:
    """Also of its folder in data/raw."""
    return PREFIX + task
