"""Compiled kernels, random streams, threads and executors."""
