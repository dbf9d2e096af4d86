"""Making a workspace, and reading and editing its params."""
