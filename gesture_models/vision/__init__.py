"""Pixels alone: decoding, encoding, crops, filters, drawing and camera feeds."""
