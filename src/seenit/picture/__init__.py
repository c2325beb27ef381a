"""Frames in, views and descriptors out."""
