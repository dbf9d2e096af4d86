"""Long videos with a table of when each gesture is made."""
