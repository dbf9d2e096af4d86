"""The stages of dvc.yaml, and the flows and schedules that run them."""
