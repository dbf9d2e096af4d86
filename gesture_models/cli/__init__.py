"""The `gestures` command."""
