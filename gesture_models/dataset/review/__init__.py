"""Finding samples that may be mislabelled, and applying what a person decided about them."""
