"""Made-up motions, as scripts and as bare skeletons."""
