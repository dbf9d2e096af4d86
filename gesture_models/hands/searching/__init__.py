"""Searching one picture for hands: where to look, in which order, and how to read what is there."""
