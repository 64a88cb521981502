"""Closed forms and differential equations."""
