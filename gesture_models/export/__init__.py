"""A trained model in a format that runs without TensorFlow."""
