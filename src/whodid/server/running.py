"""Running a server: its socket, its token, the browser that it opens, and how it stops."""

import html
import ipaddress
import logging
import os
import secrets
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import FrameType
from urllib.parse import quote

import uvicorn
from fastapi import FastAPI

from whodid.core.errors import WhodidError
from whodid.server.gate import Gate

logger = logging.getLogger(__name__)

_SECONDS_TO_FINISH = 20


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (OSError, OverflowError, UnicodeError) as error:
        cause = (
            f"cannot listen on {host}, port {port} ({getattr(error, 'strerror', None) or error})"
        )
        raise WhodidError(cause, "Choose another port or host") from None
    # Connections inherit this. Without it, each reply's body would wait 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def guarded(app: FastAPI, host: str, open_paths: frozenset[str], token: str | None) -> Gate:
    """Put an application behind its gate, with a new token if the user has given none.

    `open_paths` need no token, unless the user gave one or the host is not loopback.
    """
    is_private = token is None and ipaddress.ip_address(host).is_loopback
    token = token or secrets.token_urlsafe(24)
    if is_private:
        return Gate(app, token, open_paths, frozenset({host, "localhost", "127.0.0.1", "::1"}))
    return Gate(app, token)


def server_config(gate: Gate) -> uvicorn.Config:
    return uvicorn.Config(
        gate,
        log_level="critical",
        access_log=False,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )


def run(
    app: FastAPI,
    listener: socket.socket,
    *,
    open_paths: frozenset[str] = frozenset(),
    browser: bool | None = None,
    on_stop: Callable[[float], None] = lambda _: None,
) -> None:
    """Serve until Ctrl-C or SIGTERM, and then answer the requests that are under way.

    `on_stop` is told how many seconds those have left. `browser` says whether to open the page;
    by default it opens if a person is at the terminal.
    """

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            on_stop(_SECONDS_TO_FINISH)
            super().handle_exit(sig, frame)

    host, port, *_ = listener.getsockname()
    given_token = os.environ.get("WHODID_TOKEN") or None
    gate = guarded(app, host, open_paths, given_token)
    server = Server(server_config(gate))
    for number in signal.SIGINT, signal.SIGTERM:  # Uvicorn raises these again once it has stopped
        signal.signal(number, server.handle_exit)
    address = f"http://{f'[{host}]' if ':' in host else host}:{port}/#token="
    logger.info("Ready at %s%s", address, "$WHODID_TOKEN" if given_token else gate.token)
    opens = _has_desktop() and sys.stderr.isatty() if browser is None else browser
    with _opened_in_browser(address + quote(gate.token, safe="")) if opens else nullcontext():
        server.run([listener])


def _has_desktop() -> bool:
    """Return whether there is a desktop. Without one, `webbrowser` would take over the terminal."""
    is_named = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))
    return is_named or sys.platform in ("darwin", "win32")


@contextmanager
def _opened_in_browser(address: str) -> Iterator[None]:
    """Open an address through a private file, since other users can read a command's arguments."""
    with tempfile.TemporaryDirectory(prefix="whodid-") as folder:
        page, target = Path(folder, "open.html"), html.escape(address)
        page.write_text(
            f'<!DOCTYPE html><meta http-equiv="refresh" content="0; url={target}">'
            f'<a href="{target}">Open whodid</a>',
            encoding="utf-8",
        )
        threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
        yield
