"""Flagging bad samples, and stopping a run that has too many."""
