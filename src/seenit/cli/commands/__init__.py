"""One module a command, named after it.

Its docstring is the help, `configure(parser)` adds its options and `run(args)` returns its exit
code. Heavy imports belong inside `run`, so that `--help` answers at once.
"""
