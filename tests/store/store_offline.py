"""Stops a Python process from reaching any address that it is not meant to, and notes attempts.

The tests install this as `sitecustomize`, so that it also watches every worker process.
"""

import os
import sys
from pathlib import Path

ALLOWED = os.environ["ALLOWED_HOSTS"].split()
LOG = Path(os.environ["NETWORK_LOG"])
ADDRESSED = {"socket.connect", "socket.bind", "socket.sendto", "socket.sendmsg"}
LOOK_UPS = {"socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"}


def note(line):
    with LOG.open("a") as log:
        print(line, file=log)


def watch(event, arguments):
    if event in ADDRESSED and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event in LOOK_UPS:
        host = arguments[0]
    else:
        return
    if host not in ALLOWED:
        note(f"{event} {host!r}")
        raise OSError(f"the test forbids {event} for {host!r}")


note("watching")
sys.addaudithook(watch)
