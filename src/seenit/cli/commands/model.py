"""Make an encoder from a published network, or describe a model file."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from seenit.cli import training
from seenit.cli.options import count
from seenit.settings import SHIPPED_ENCODER


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    importing = training.add_subcommand(
        actions, "import", "Turn a timm or Hugging Face backbone into an encoder."
    )
    importing.add_argument("name", metavar="NAME", help="a model's name, or a folder that holds it")
    training.add_out(importing)
    importing.add_argument(
        "--size", type=count, metavar="N", help="the input's side in pixels (default: the model's)"
    )
    importing.add_argument(
        "--background",
        type=Path,
        metavar="DIR",
        help="pictures unrelated to your references, against which scores are normalised",
    )
    importing.add_argument(
        "--places",
        action="store_true",
        help="make a classifier for `shots --method placenet`; a file of weights implies it",
    )
    importing.add_argument(
        "--categories",
        type=Path,
        metavar="FILE",
        help="categories_places365.txt, to merge related ones",
    )
    importing.set_defaults(action=_import)
    info = training.add_subcommand(
        actions, "info", "Show what a model file is and how it was made."
    )
    info.add_argument(
        "file",
        nargs="?",
        type=Path,
        default=SHIPPED_ENCODER,
        metavar="FILE",
        help="a model (default: the shipped encoder)",
    )
    info.set_defaults(action=lambda args: args.file)


def _import(args: Namespace) -> Path:
    training.require_extra()
    if args.places or args.categories or Path(args.name).is_file():
        from seenit.training.places.importing import import_classifier

        import_classifier(args.name, args.out, args.size, args.categories)
        return Path(args.out)
    from seenit.training.sources import training_files

    background = training_files([args.background]) if args.background else []
    from seenit.training.importing import import_backbone

    with training.watching() as watch:
        import_backbone(args.name, args.out, args.size, background, watch)
    return Path(args.out)


def _facts(path: Path) -> dict[str, object]:
    import json

    from seenit.errors import SeenitError
    from seenit.media.walking import sha256
    from seenit.models.runtime import open_session

    size = path.stat().st_size
    session = open_session(path)
    kinds = {"vectors": "encoder", "features": "region", "places": "places", "chances": "shots"}
    pixels, output = session.get_inputs()[0], session.get_outputs()[0]
    if output.name not in kinds:
        raise SeenitError(f"{path} is not a seenit model")
    about = json.loads(session.get_modelmeta().custom_metadata_map.get("seenit", "{}"))
    return {
        "model": str(path),
        "kind": kinds[output.name],
        "size": pixels.shape[1] if pixels.name == "pixels" else None,
        "dimensions": output.shape[-1],
        "bytes": size,
        "sha256": sha256(path),
        **about,
    }


def run(args: Namespace) -> int:
    return training.summarise(args, _facts(args.action(args)))
