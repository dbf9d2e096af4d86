"""Taking new samples from a camera or a video."""
