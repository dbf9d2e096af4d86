"""Removing a person from the registry: retiring what learned from them, and cleaning the rest."""
