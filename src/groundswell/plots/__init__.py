"""Figures and the player, drawn from plain frames."""
