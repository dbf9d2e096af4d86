"""Keeping the stored versions whole, and the store current."""
