"""One module a row of `make reproduce`, named after it. Names that start with `_` are helpers.

`measure(media: Path, work: Path)` returns `{"metric": ..., "method": ..., "baseline": ...}`, higher
being better, and any further figures. Each row has a process of its own, so it may load torch or
FAISS. All rows of a run share the folder `work`.
"""
