"""`gestures forget`: finding all that a workspace holds of a person, and removing it."""
