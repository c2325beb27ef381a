"""Files in, upright frames out."""
