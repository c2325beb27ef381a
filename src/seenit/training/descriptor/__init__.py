"""The small copy descriptor that ships with seenit."""
