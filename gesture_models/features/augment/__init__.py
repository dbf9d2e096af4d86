"""Varying training samples: pixels, landmarks and tracks."""
