"""Benchmarks built from any folder, the methods that run on them, and their metrics."""
