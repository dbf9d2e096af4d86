"""The daily work on labels: reviewing them, renaming them, and trying models on labelled files."""
