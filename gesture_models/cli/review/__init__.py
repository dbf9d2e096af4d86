"""Scoring models on labelled files, and mending labels."""

from gesture_models.cli.review.evaluate import evaluate
from gesture_models.cli.review.labels import labels
from gesture_models.cli.review.suspects import review

COMMANDS = (evaluate, review, labels)
