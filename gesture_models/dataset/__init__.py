"""From a source's samples to training batches: manifest, checks, split and cache."""
