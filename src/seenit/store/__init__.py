"""A library on disk: the catalogue, which is the truth, and the index derived from it."""
