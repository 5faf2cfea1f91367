"""The command `ambf console`."""

from __future__ import annotations

import argparse
import contextlib
import logging
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ambf_client import CommandRefused
from ambf_sim.errors import AmbfError

if TYPE_CHECKING:
    from ambf_client.transports.connection import Connection

_OWN = {
    "run": "run FILE: run a script",
    "log": "log LEVEL: show the simulator's log here, from debug, info, warning or error up; or off",
    "exit": "exit: leave the console",
}
_LONGEST_HISTORY = 1000
_log = logging.getLogger("ambf_sim")


class _Exit(Exception):
    pass


def _run(connection: Connection, lines: Iterable[tuple[str, str]]) -> None:
    """Until one fails."""
    for place, line in lines:
        name, *words = line.partition("#")[0].lower().split() or [""]
        if name in ("exit", "quit"):
            raise _Exit
        try:
            if name == "log":
                text = connection.call("log", {"level": " ".join(words)})
            else:
                text = connection.call("console", {"line": line})
        except CommandRefused as error:
            raise AmbfError(f"{place}{error}") from None
        if text:
            print(text, *(["", *_OWN.values()] if name == "help" else []), sep="\n", flush=True)
        if name == "shutdown":
            raise _Exit


@contextlib.contextmanager
def _line_editing(connection: Connection) -> Iterator[None]:
    import readline

    import platformdirs

    offers: list[str] = []

    def complete(word: str, index: int) -> str | None:
        if not index:
            line = readline.get_line_buffer()[: readline.get_endidx()]
            offers[:] = connection.call("complete", {"line": line})
            offers.extend(name for name in _OWN if name.startswith(line.lstrip()))
            if line.split()[:1] in (["run"], ["spawn"]) and " " in line.lstrip():
                folder, slash, start = word.rpartition("/")
                files = sorted(each for each in Path(folder + slash).iterdir() if each.name.startswith(start))
                offers.extend(folder + slash + each.name + "/" * each.is_dir() for each in files)
        return offers[index] + " " * (not offers[index].endswith("/")) if index < len(offers) else None

    history = platformdirs.user_state_path("ambf") / "console_history"
    with contextlib.suppress(OSError):
        readline.read_history_file(history)
    readline.set_history_length(_LONGEST_HISTORY)
    readline.set_completer(complete)
    readline.set_completer_delims(" ")
    readline.parse_and_bind("bind ^I rl_complete" if "libedit" in (readline.__doc__ or "") else "tab: complete")
    try:
        yield
    finally:
        with contextlib.suppress(OSError):
            history.parent.mkdir(parents=True, exist_ok=True)
            readline.write_history_file(history)


def _show_log(connection: Connection) -> None:
    import threading
    import time

    from ambf_client import ClientError

    def listen() -> None:
        with contextlib.suppress(ClientError):
            while True:
                time.sleep(0.1)
                connection.drain()

    threading.Thread(target=listen, name="log", daemon=True).start()


def _converse(connection: Connection) -> None:
    from ambf_sim.runtime.commands.scripts import expanded

    print(f"Connected to {connection.path}. `help` lists the commands, and Tab completes.")
    _show_log(connection)
    with _line_editing(connection):
        while True:
            try:
                _run(connection, expanded("", input("ambf> "), Path()))
            except AmbfError as error:
                _log.error("%s", error)
            except KeyboardInterrupt:
                print()
            except EOFError:
                return print()


def _console(options: argparse.Namespace) -> int:
    from ambf_client.transports.connection import Connection
    from ambf_sim.runtime.commands.scripts import expanded, lines_of
    from ambf_sim.runtime.transport.attaching import log_notice, wait_for_simulator

    lines = [line for path in options.scripts for line in lines_of(path)]
    lines += (line for text in options.command for line in expanded("", text, Path()))
    with contextlib.closing(Connection(*wait_for_simulator(options.ns), log_notice)) as connection:
        connection.on_log = lambda time, level, source, text: print(
            f"{time:.3f} {logging.getLevelName(level).lower()} {source}: {text}", flush=True
        )
        with contextlib.suppress(_Exit):
            if options.scripts or options.command:
                _run(connection, lines)
            elif sys.stdin.isatty():
                _converse(connection)
            else:
                for number, text in enumerate(sys.stdin, 1):
                    _run(connection, expanded(f"line {number}: ", text.lstrip("\ufeff"), Path()))
    return 0


def add_command(commands: Any) -> None:
    parser = commands.add_parser("console", help="look at and change a running simulator")
    parser.set_defaults(run=_console)
    parser.add_argument("scripts", nargs="*", type=Path, metavar="FILE", help="run these scripts, and leave")
    parser.add_argument("-c", "--command", action="append", default=[], metavar="LINE", help="run this, and leave")
    parser.add_argument("--ns", metavar="PREFIX", help="of several simulators, the one that was started with this --ns")
