"""Files to frames, and their columns, ids and times."""
