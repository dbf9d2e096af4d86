"""From a manifest to batches, through the cache."""
