"""What a log shows."""
