"""Who is in train, val and test."""
