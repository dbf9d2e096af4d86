"""What becomes a version, and what becomes the champion."""
