"""Typed params, and one function per DVC stage."""
