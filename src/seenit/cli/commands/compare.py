"""Look for one file in another, with no library, and say how alike they are in style.

Exits as `check` does.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from seenit.cli import options, targets, verdicts
from seenit.cli.output import emit, progress, show
from seenit.errors import SeenitError
from seenit.structure.results import Style


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("query", type=Path, metavar="A", help="the file to look in")
    parser.add_argument("reference", type=Path, metavar="B", help="the file to look for")
    parser.add_argument(
        "--plot",
        type=targets.ending_in(".png"),
        metavar="FILE.png",
        help="draw the similarity matrix",
    )
    parser.add_argument(
        "--style-plot",
        type=targets.ending_in(".png"),
        metavar="FILE.png",
        help="draw the matrix of style features",
    )
    verdicts.configure(parser)


def _show_style(style: Style) -> None:
    features = ", ".join(f"{name} {value:.2f}" for name, value in style.features.items())
    show(f"style similarity {style.overall:.2f}  ", (features, "dim"))


def run(args: Namespace) -> int:
    from seenit.analyses.style import with_style
    from seenit.library import Library

    policy = options.policy(args)
    targets.spare([args.query, args.reference], args.plot, args.style_plot)
    if args.query.is_dir() or args.reference.is_dir():
        raise SeenitError("compare takes two files: for folders, use `seenit check A --against B`")
    with (
        progress("Comparing") as advance,
        Library.temporary(
            args.reference, lambda done: advance(done / 2), **options.settings(args)
        ) as library,
    ):
        checked = library.check(args.query, policy, lambda done: advance((1 + done) / 2))
        result, style_matrix = with_style(library, checked, args.query, args.reference)
        emit(result) if args.json else verdicts.show_result(result)
        if result.style and not args.json:
            _show_style(result.style)
        verdicts.warn(result)
        if args.report:
            from seenit.reports.evidence import write_report

            write_report(args.report, library, [result])
        if (args.plot or args.style_plot) and result.status != "unreadable":
            from seenit.reports.evidence import draw_matrix

            (reference,) = library
            if args.plot:
                matrix = library.similarity(args.query, reference.id)
                draw_matrix(library, result, reference, matrix).save(args.plot, "png")
            if args.style_plot and style_matrix:
                draw_matrix(library, result, reference, style_matrix).save(args.style_plot, "png")
    return verdicts.exit_code([verdicts.outcome(result)])
