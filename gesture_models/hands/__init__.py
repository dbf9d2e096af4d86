"""Finding hands in a picture, and following them through time."""
