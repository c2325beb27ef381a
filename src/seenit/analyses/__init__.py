"""Entry points that run the pipeline on files with no library of references."""
