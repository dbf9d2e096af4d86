"""Made-up examples of `none`."""
