"""The skeleton, shapes and looks of a made-up hand."""
