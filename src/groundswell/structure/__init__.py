"""Cores, components, communities and generated networks."""
