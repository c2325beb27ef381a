"""One module a method of `seenit train`, named after it.

Each is laid out like a command: a docstring, `configure(parser)` and `run(args)`, with heavy
imports inside `run`. What they share is in `seenit.cli.training`.
"""
