"""Making a workspace that trains a stored version again."""
