"""viser's server, on loopback and behind a secret address.

viser admits whoever reaches its port: other users of the machine, and any site's page. It has no hook to prevent that,
so the call with which it starts listening is wrapped, and every request passes through `_guarded` first.
"""

from __future__ import annotations

import contextlib
import hmac
import io
import logging
import secrets
from collections.abc import Callable, Iterator
from http import HTTPStatus
from typing import Any
from unittest import mock

import viser
import websockets.asyncio.server
from websockets.http11 import Request, Response

from ambf_sim.errors import AmbfError

_HOST = "127.0.0.1"
_REFUSAL = "Open the whole address that `ambf view --web` has printed.\n"
_HEADERS = {  # the page reaches no other host, and tells none its address
    "Content-Security-Policy": "default-src 'self' blob: data: 'unsafe-inline' 'unsafe-eval'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}

Handler = Callable[[websockets.asyncio.server.ServerConnection, Request], Response | None]


def _guarded(handler: Handler, secret: str) -> Handler:
    def handle(connection: websockets.asyncio.server.ServerConnection, request: Request) -> Response | None:
        given, _, rest = request.path.partition("?")[0].removeprefix("/").partition("/")
        if not hmac.compare_digest(given.encode(errors="replace"), secret.encode()):
            return connection.respond(HTTPStatus.FORBIDDEN, _REFUSAL)
        request.path = f"/{rest}"
        if response := handler(connection, request):
            response.headers.update(_HEADERS)
        return response

    return handle


class _Private(viser.ViserServer):
    def request_share_url(self, verbose: bool = True) -> None:
        """viser's would open a tunnel to a public server."""


@contextlib.contextmanager
def serving(port: int) -> Iterator[tuple[viser.ViserServer, str]]:
    """With the only address that it admits. Port 0 is any free one."""
    secret, serve, guards = secrets.token_urlsafe(24), websockets.asyncio.server.serve, []

    def serve_guarded(*arguments: Any, process_request: Handler, **options: Any) -> Any:
        guards.append(_guarded(process_request, secret))
        return serve(*arguments, process_request=guards[-1], **options)

    logging.getLogger("websockets.server").setLevel(logging.CRITICAL)  # it would log each refusal
    with mock.patch.object(websockets.asyncio.server, "serve", serve_guarded), _quietly():
        server = _Private(_HOST, port, "AMBF", verbose=False)
    try:
        if not guards:
            raise AmbfError(f"viser {viser.__version__} cannot be kept private. Run: pip install 'ambf-sim[web]'")
        if port and server.get_port() != port:
            raise AmbfError(f"port {port} is in use, or not allowed. Choose another, or leave out --port.")
        yield server, f"http://{_HOST}:{server.get_port()}/{secret}/"
    finally:
        with _quietly():
            server.stop()


def _quietly() -> contextlib.AbstractContextManager[Any]:
    """viser prints an address of its own, which lacks the secret."""
    return contextlib.redirect_stdout(io.StringIO())
