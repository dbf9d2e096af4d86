"""Telling one person's files, rows and name from everyone else's."""
