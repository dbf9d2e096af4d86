"""What the service learns from the inputs that it has answered."""
