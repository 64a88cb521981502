"""Whom to seed, and whom to block."""
