"""Listening on a port."""

import socket
from types import FrameType

import uvicorn

from seenit.errors import SeenitError
from seenit.server.app import create_app
from seenit.server.service import Service

GRACE_SECONDS = 5
KEEP_ALIVE_SECONDS = 75
"""Longer than proxies keep a connection, so that neither sends on one that is closing."""
EVERY_INTERFACE = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise SeenitError(f"can't listen on {host} port {port}: {error}") from error
    # asyncio skips this for a socket that it didn't make, and each answer then waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = EVERY_INTERFACE.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Server(uvicorn.Server):
    """`run([listener])` answers requests until a signal comes or `should_exit` is set."""

    def __init__(self, service: Service) -> None:
        self._runner = service.runner
        config = uvicorn.Config(
            create_app(service),
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        super().__init__(config)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._runner.stopping.set()
        self.force_exit, self.should_exit = self.should_exit, True

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._runner.stop()
        await super().shutdown(sockets)
