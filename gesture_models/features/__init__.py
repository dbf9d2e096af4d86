"""One module for each kind of model input, and one table of them."""
