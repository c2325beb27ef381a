"""How the verdicts on a built benchmark's images change as the library grows a hundredfold.

    python benchmarks/growth.py MEDIA build/accuracy/test

The library starts with 18 of the benchmark's images, and grows by the rest of them and by every
`may_train` image of MEDIA.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

from seenit import Library
from seenit.cli.output import show_table
from seenit.tables import read_table

FIRST = 18


def main(media: Path, built: Path) -> None:
    def images(table: Path) -> list[dict[str, str]]:
        return [row for row in read_table(table, "path", "kind") if row["kind"] == "image"]

    own = {row["id"]: (built / row["path"]).resolve() for row in images(built / "references.csv")}
    others = [media / r["path"] for r in images(media / "manifest.csv") if r["may_train"] == "1"]
    truth = read_table(built / "truth.csv", "query", "reference")
    sources = {row["query"]: own.get(row["reference"]) for row in truth}
    paths, rows = list(own.values()), []
    with tempfile.TemporaryDirectory() as folder, Library(folder) as library:
        for more in paths[:FIRST], [*paths[FIRST:], *others]:
            library.add(more)
            queries = [
                query
                for query in images(built / "queries.csv")
                if query["role"] != "copy" or sources[query["id"]] in more
            ]
            results = library.check_all([built / query["path"] for query in queries])
            counts: Counter[tuple[str, str]] = Counter()
            for query, result in zip(queries, results, strict=True):
                source = sources.get(query["id"])
                counted = (m for m in result.matches if source in (None, Path(m.reference)))
                counts[query["role"], next((match.verdict for match in counted), "allow")] += 1
            for role in "copy", "lookalike", "unrelated":
                verdicts = (counts[role, verdict] for verdict in ("flag", "review", "allow"))
                rows.append([len(library), role, *verdicts])
    show_table(["references", "queries", "flag", "review", "allow"], rows)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
