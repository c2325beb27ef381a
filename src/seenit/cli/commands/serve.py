"""Run the REST API and the review app.

The first start prints a link that signs you in as an admin. `seenit token` makes more tokens.
"""

import logging
from argparse import ArgumentParser, Namespace

from seenit.cli import options
from seenit.cli.output import CLEAN, emit, say, show
from seenit.server.limits import Limits


def configure(parser: ArgumentParser) -> None:
    options.add_library(parser)
    parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
    parser.add_argument("--port", type=int, default=8000, help="default: 8000; 0 takes a free one")
    for name, kind, default, metavar, text in (
        ("max-upload", float, Limits.upload_megabytes, "MB", "the largest request"),
        ("max-queue", options.count, Limits.queue, "N", "the most unfinished jobs"),
        ("retention", float, Limits.retention_days, "DAYS", "keep uploads that weren't allowed"),
    ):
        help = f"{text} (default: {default})"
        parser.add_argument(f"--{name}", type=kind, default=default, metavar=metavar, help=help)
    options.add_thresholds(parser)
    options.add_computing(parser)
    options.add_encoder(parser)


def announce(url: str, secret: str | None, as_json: bool) -> None:
    # The fragment of an address is never sent, so the token stays out of every log.
    link = secret and f"{url}/#token={secret}"
    if as_json:
        emit({"url": url, "sign_in": link, "token": secret})
    elif link:
        show("Sign in at ", (link, "bold"))
        say("The link ends in an admin token, which is shown only this once.")
    else:
        show("Serving at ", (url, "bold"))
        say("For a new token: seenit token create NAME --role admin")


def run(args: Namespace) -> int:
    from seenit.server.audit import COMMAND_LINE
    from seenit.server.logs import log_to_stderr
    from seenit.server.service import Service
    from seenit.server.serving import Server, address, listen
    from seenit.store.doctor import OTHER_ENCODER, has_shipped_encoder

    limits, policy = Limits(args.max_upload, args.max_queue, args.retention), options.policy(args)
    with listen(args.host, args.port) as listener:
        log_to_stderr()
        service = Service(options.library(args), policy, limits)
        server = Server(service)
        with service.running():
            is_first = not any(token.role == "admin" for token in service.tokens.all())
            new = service.tokens.create("admin", "admin", COMMAND_LINE) if is_first else None
            announce(address(listener), new.token if new else None, args.json)
            if not args.encoder and not has_shipped_encoder(service.library.store):
                logging.getLogger(__name__).warning(OTHER_ENCODER)
            server.run([listener])
    return CLEAN
