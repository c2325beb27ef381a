"""Seeded edits of pictures and videos, shared by training and evaluation."""
