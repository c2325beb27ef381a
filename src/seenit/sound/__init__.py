"""Sound to soundprints."""
