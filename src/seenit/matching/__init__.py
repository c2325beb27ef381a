"""From descriptors to verdicts: search, align, verify, decide."""
