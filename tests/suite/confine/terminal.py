"""Types into a shell that runs a confined program: terminal.py MODEGATE."""

import os
import pty
import signal
import sys

PROGRAM = """
trap 'echo got-interrupt; exit 3' INT
test -t 0 -a -t 1 && echo is-terminal > /dev/tty
while :; do read -rt 0.1 line && echo "got-$line"; done
"""

child, terminal = pty.fork()
if child == 0:
    settings = {"PS1": "prompt>", "MODEGATE": sys.argv[1], "PROGRAM": PROGRAM, "TERM": "dumb"}
    os.execvpe("bash", ["bash", "--norc", "--noediting", "-i"], os.environ | settings)


def converse(typed: str, *expected: str) -> None:
    os.write(terminal, typed.encode())
    shown = ""
    while not all(text in shown for text in expected):
        piece = os.read(terminal, 4096).decode()
        print(piece, end="", flush=True)
        shown += piece


# Only keeps a failing test from hanging.
signal.alarm(60)
converse("", "prompt>")
converse('"$MODEGATE" run --mode docs -- bash -c "$PROGRAM"\n', "is-terminal")
converse("one\n", "got-one")
converse("\x1a", "Stopped", "prompt>")
converse("fg\n", "--mode docs")
converse("two\n", "got-two")
converse("\x03", "got-interrupt", "prompt>")
converse("echo status-$?\n", "status-3")
