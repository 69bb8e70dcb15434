import socket

import pytest
import trustme

from modegate import Client, UnavailableError, Verdict
from modegate._connection import is_loopback
from sidecar import serving

CALL = {"mode": "docs", "tool": "read_file", "path": "README.md"}


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


@pytest.mark.parametrize("variable", ["XDG_RUNTIME_DIR", "XDG_STATE_HOME"])
def test_default_socket_follows_the_environment(home, workspace, monkeypatch, variable):
    (home / "a b%41").mkdir(0o700)
    monkeypatch.setenv(variable, str(home / "a b%41"))
    with serving(workspace):
        assert (home / "a b%41/modegate/modegate.sock").is_socket()


def test_loopback_ignores_proxies(workspace, monkeypatch):
    address = free_address()
    monkeypatch.setenv("MODEGATE_SERVER", address)
    monkeypatch.setenv("grpc_proxy", f"http://{free_address()}")
    monkeypatch.setenv("no_grpc_proxy", "example.com")
    with serving(workspace, "--listen", address), Client() as client:
        assert client.decide(**CALL).verdict == Verdict.VERDICT_ALLOW


def test_tls_and_token(home, workspace, monkeypatch):
    authority, address = trustme.CA(), free_address()
    authority.cert_pem.write_to_path(home / "ca.pem")
    trustme.CA().cert_pem.write_to_path(home / "other.pem")
    leaf = authority.issue_cert("127.0.0.1")
    leaf.cert_chain_pems[0].write_to_path(home / "cert.pem")
    leaf.private_key_pem.write_to_path(home / "key.pem")
    (home / "token").write_text("a-long-enough-test-token\r\n")
    monkeypatch.setenv("MODEGATE_SERVER", address)
    monkeypatch.setenv("MODEGATE_TLS_CA", str(home / "ca.pem"))
    monkeypatch.setenv("MODEGATE_TOKEN_FILE", str(home / "token"))
    tls = ["--tls-cert", home / "cert.pem", "--tls-key", home / "key.pem"]
    with serving(workspace, "--listen", address, "--token-file", home / "token", *tls):
        for wrong in [{"token": "wrong"}, {"tls_ca": home / "other.pem"}]:
            with Client(**wrong) as client, pytest.raises(UnavailableError):
                client.authorize(**CALL)


def test_only_loopback_goes_in_clear():
    assert all(map(is_loopback, ["localhost:1", "127.0.0.1:1", "127.8.0.1:1", "[::1]:1"]))
    assert not any(map(is_loopback, ["0.0.0.0:1", "localhost.example.com:1", "127.0.0.1.example.com:1"]))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"server": "http://localhost:1"}, "HOST:PORT"),
        ({"server": "localhost"}, "HOST:PORT"),
        ({"token": "a\nb"}, "one line"),
    ],
)
def test_bad_settings_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        Client(**options)
