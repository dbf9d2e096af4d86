"""Finding a model in a registry, and watching an alias."""
