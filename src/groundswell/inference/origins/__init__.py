"""Where an outbreak began."""
