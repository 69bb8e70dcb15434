import gc
import subprocess
import sys
import tempfile

import pytest

from modegate import Client, StartError, Verdict
from sidecar import edit, until


def sockets(home):
    return list(home.glob(".local/state/modegate/*.sock*"))


def test_private_sidecar_answers_until_it_is_closed(home, workspace, connect, monkeypatch):
    monkeypatch.setenv("MODEGATE_SERVER", f"unix:{home}/other.sock")
    monkeypatch.setenv("MODEGATE_TOKEN", "for-another-sidecar")
    client = connect(workspace)
    assert client.decide(**edit("a.rs")).verdict == Verdict.VERDICT_DENY
    assert sockets(home)
    client.close()
    assert not sockets(home)


@pytest.mark.parametrize("ending", ["os.kill(os.getpid(), 9)", "pass"])
def test_private_sidecar_ends_with_its_parent(home, workspace, ending):
    script = f"""if True:
        import os, modegate
        client = modegate.Client.start()
        print(client.decide(mode="docs", tool="read_file", path="README.md").verdict, flush=True)
        {ending}"""
    # The sidecar has this pipe too, so the run ends only when it has.
    parent = subprocess.run([sys.executable, "-c", script], cwd=workspace, stdout=subprocess.PIPE, timeout=60)
    assert parent.stdout == b"VERDICT_ALLOW\n"
    until(lambda: not sockets(home))


def test_private_sidecar_lasts_as_long_as_anything_uses_it(home, workspace):
    modes = Client.start(workspace).modes
    gc.collect()
    assert modes.get("docs").mode.name == "Docs Writer"
    del modes
    gc.collect()
    assert not sockets(home)


def test_sidecar_that_cannot_start_says_why(workspace, connect):
    with pytest.raises(StartError, match="missing"):
        connect(workspace / "missing")
    with pytest.raises(FileNotFoundError, match="cannot find the program"):
        connect(workspace, binary="/nowhere/modegate")
    with pytest.raises(TypeError, match="list of words"):
        connect(workspace, flags="--shadow")
    (workspace / ".roomodes").write_text("customModes: [")
    with pytest.raises(StartError, match=r"\.roomodes"):
        connect(workspace)


def test_home_too_deep_for_a_socket_does_not_stop_it(home, workspace, connect, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(home / ("deep" * 30)))
    assert connect(workspace).decide(**edit("a.md")).verdict == Verdict.VERDICT_ALLOW


def test_command_cannot_remove_a_socket_in_the_temporary_folder(confining, home, workspace, monkeypatch):
    temporary = home / "tmp"
    temporary.mkdir()
    monkeypatch.setenv("XDG_STATE_HOME", str(home / ("deep" * 30)))
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr(tempfile, "tempdir", None)
    with Client.start(workspace) as client:
        [socket] = temporary.glob("*.sock")
        result = client.run(
            f"""python3 -c 'import os; os.unlink("{str(socket)[::-1]}"[::-1])'""", mode="docs"
        )
        assert socket.exists() and "modegate: " in result.stderr
