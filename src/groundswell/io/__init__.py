"""Reading networks, logs and count series from files."""
