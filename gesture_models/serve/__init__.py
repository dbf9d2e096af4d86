"""The HTTP service and its browser page."""
