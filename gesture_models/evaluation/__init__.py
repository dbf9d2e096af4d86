"""Scoring a bundle as an app would run it, and showing the result."""
