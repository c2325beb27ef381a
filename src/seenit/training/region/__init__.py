"""The region-based video similarity model, which `--rerank` uses."""
