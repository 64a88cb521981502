"""The two nouns, `Network` and `EventLog`, and what every result has in common."""
