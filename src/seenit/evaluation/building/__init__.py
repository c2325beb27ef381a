"""From a folder to a benchmark: survey the files, cast them, plan the queries, render them."""
