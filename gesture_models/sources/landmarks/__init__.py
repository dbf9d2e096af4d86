"""Tables of hand landmarks, for the `keypoints` reader."""
