"""Runs and ensembles."""
