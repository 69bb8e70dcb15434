"""Where the sidecar is, and how to reach it safely."""

import ipaddress
import os
import re
import ssl
from pathlib import Path
from typing import TypedDict
from urllib.parse import quote

import grpc

from ._local import StrPath, default_socket
from ._sidecar import Sidecar


class Options(TypedDict, total=False):
    """Each falls back on its `MODEGATE_*` variable."""

    server: str
    token: str
    tls_ca: StrPath


class Connection:
    # A private sidecar runs for as long as anything holds its connection.
    sidecar: Sidecar | None = None

    def __init__(self, options: Options) -> None:
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"unknown option {unknown.pop()!r}")
        self.address = options.get("server") or os.getenv("MODEGATE_SERVER") or f"unix:{default_socket()}"
        ca = options.get("tls_ca") or os.getenv("MODEGATE_TLS_CA")
        is_socket = self.address.startswith("unix:")
        in_clear = is_socket or (is_loopback(self.address) and not ca)
        self._target = quote(self.address, safe=":/") if is_socket else f"dns:///{self.address}"
        self._tls = None if in_clear else _trusting(ca or ssl.get_default_verify_paths().cafile)
        self._options: list[tuple[str, int | str]] = [
            # A proxy would carry the token off the machine.
            ("grpc.enable_http_proxy", int(not in_clear)),
            # A full batch of denials is larger than the default limit.
            ("grpc.max_receive_message_length", -1),
            # Every call is denied until the channel is back, so retry soon.
            ("grpc.initial_reconnect_backoff_ms", 100),
            ("grpc.max_reconnect_backoff_ms", 1000),
            ("grpc.service_config_disable_resolution", 1),
        ]
        if is_socket:
            # The default is the socket's path, which is not a valid authority.
            self._options.append(("grpc.default_authority", "localhost"))
        token = (options.get("token") or _environment_token()).strip()
        if not (token.isascii() and token.isprintable()):
            raise ValueError("the modegate token must be one line of printable ASCII")
        self.metadata = (("authorization", f"Bearer {token}"),) if token else None

    def channel(self) -> grpc.Channel:
        if self._tls is None:
            return grpc.insecure_channel(self._target, self._options)
        return grpc.secure_channel(self._target, self._tls, self._options)

    def async_channel(self) -> grpc.aio.Channel:
        if self._tls is None:
            return grpc.aio.insecure_channel(self._target, self._options)
        return grpc.aio.secure_channel(self._target, self._tls, self._options)


def is_loopback(address: str) -> bool:
    match = re.fullmatch(r"\[?([^/]+?)\]?:\d+", address)
    if not match:
        raise ValueError(f"the modegate address {address!r} is not HOST:PORT or unix:PATH")
    try:
        return match[1].lower() == "localhost" or ipaddress.ip_address(match[1]).is_loopback
    except ValueError:
        return False


def _environment_token() -> str:
    file = os.getenv("MODEGATE_TOKEN_FILE")
    return os.getenv("MODEGATE_TOKEN") or (Path(file).read_text("utf-8-sig") if file else "")


def _trusting(ca: StrPath | None) -> grpc.ChannelCredentials:
    return grpc.ssl_channel_credentials(Path(ca).read_bytes() if ca else None)
