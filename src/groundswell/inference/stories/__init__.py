"""Many items side by side."""
