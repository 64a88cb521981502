"""Parameters of the spreading models, and their checks."""
