"""Mechanisms, curve fits and forecasts."""
