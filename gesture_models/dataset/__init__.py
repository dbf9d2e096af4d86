"""From a source's samples to training batches: cache, checks, split and augmentation."""
