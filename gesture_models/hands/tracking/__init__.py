"""Following hands from frame to frame, in clips and in streams."""
