"""`python -m gesture_models` is `gestures`."""

from gesture_models.cli.main import main

main(prog_name="gestures")
