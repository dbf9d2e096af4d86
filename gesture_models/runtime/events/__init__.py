"""From a stream of frames to one event for each gesture."""
