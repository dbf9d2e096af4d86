"""Drawing made-up hands as pictures and clips."""
