"""Create, list and revoke the server's tokens.

A submit token sends files and learns its own verdicts, a review token also works the queue and
sees the library, and an admin token can do everything. A running server notices at once.
"""

from argparse import SUPPRESS, ArgumentParser, Namespace
from dataclasses import astuple, fields

from seenit.cli import options
from seenit.cli.output import CLEAN, emit, say, show, show_table
from seenit.errors import SeenitError


def configure(parser: ArgumentParser) -> None:
    options.add_library(parser)
    actions = parser.add_subparsers(dest="action", required=True)
    shared = ArgumentParser(add_help=False, argument_default=SUPPRESS)
    shared.add_argument("--json", action="store_true", help="print one JSON object a line")
    options.add_library(shared)
    create = actions.add_parser("create", parents=[shared], help="make a token and print it")
    create.add_argument("name", help="who or what holds it, for the audit log")
    create.add_argument("--role", choices=["submit", "review", "admin"], default="submit")
    actions.add_parser("list", parents=[shared], help="show every token, without its secret")
    revoke = actions.add_parser("revoke", parents=[shared], help="stop a token from working")
    revoke.add_argument("id")


def run(args: Namespace) -> int:
    from seenit.server.audit import COMMAND_LINE
    from seenit.server.state import State
    from seenit.server.tokens import Token, Tokens

    with options.library(args) as library:
        if args.action == "create":
            library.create()
        tokens = Tokens(State(library.store.folder))
    if args.action == "create":
        new = tokens.create(args.name, args.role, COMMAND_LINE)
        emit(new) if args.json else show(new.token)
        say(f"This {new.role} token has the id {new.id}, and is shown only this once.")
        return CLEAN
    if args.action == "list":
        listed = tokens.all()
    elif token := tokens.get(args.id):
        listed = [tokens.revoke(token, COMMAND_LINE)]
    else:
        raise SeenitError(f"no token has the id {args.id}: `seenit token list` shows them")
    if args.json:
        for token in listed:
            emit(token)
    else:
        rows = ([cell or "" for cell in astuple(token)] for token in listed)
        show_table([field.name for field in fields(Token)], rows)
    return CLEAN
