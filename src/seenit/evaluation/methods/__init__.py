"""The methods that `seenit eval` can run: one module each, named after it.

A module's docstring describes it, `KINDS` names the kinds of query that it takes, and
`search(trial, queries)` yields an `Answer` for each query. `--method NAME:FILE` gives it a file,
such as an encoder. Set `CALIBRATED = True` if the flag and review thresholds apply to its scores.
"""
