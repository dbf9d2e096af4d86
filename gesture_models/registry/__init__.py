"""The only code that writes to MLflow: logging, the gate and aliases."""
