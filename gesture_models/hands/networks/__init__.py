"""MediaPipe's hand networks, behind one small protocol."""
