"""The command line: a thin layer on `seenit.Library`."""
