"""Decoding, frame filters, the hand tracker and landmark geometry, shared by training and serving."""
