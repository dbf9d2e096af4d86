"""Rendered hands and motions, for the starter data and for tests."""
