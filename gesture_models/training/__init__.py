"""Fitting a model, and writing its bundle."""
