"""The command `ambf devices`."""

from __future__ import annotations

import argparse
import contextlib
import math
import os
import sys
import textwrap
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ambf_sim.cli import flags
from ambf_sim.errors import AmbfError, quote
from ambf_sim.poses import rotation_of, rpy_of

if TYPE_CHECKING:
    from ambf_sim.description.devices import DeviceFile
    from ambf_sim.devices import Driver, Reading

_PRINT_INTERVAL = 0.1  # s


def _running() -> list[dict[str, Any]]:
    """The devices of a simulator that is running."""
    from ambf_client import ClientError, wire
    from ambf_client.transports.connection import Connection, find_simulator

    with contextlib.suppress(ClientError):
        if found := find_simulator(wire.named_endpoint()):
            with contextlib.closing(Connection(*found, lambda text: None)) as connection:
                return list(connection.call("devices", {})["devices"])
    return []


def _in_simulator(device: dict[str, Any]) -> str:
    force = ", ".join(f"{round(each, 2) + 0:+.2f}" for each in device["force"])
    return f"drives {device['drives']} at {device['rate']:.0f} Hz, with ({force}) N: {device['status']}"


def _lines(file: DeviceFile, stack: contextlib.ExitStack) -> Iterator[str]:
    """Each device stays open, so that the next block of its kind finds only the others."""
    from ambf_sim.devices.driver import shut
    from ambf_sim.devices.finding import open_driver

    in_use, width = {each["name"]: each for each in _running()}, max(map(len, file.names), default=0)
    for index, (name, block) in enumerate(zip(file.names, file.blocks, strict=True)):
        try:
            if isinstance(block, AmbfError):
                raise block
            if name in in_use:
                verdict = f"in use   it {_in_simulator(in_use[name])}."
            else:
                driver_name, driver = open_driver(block)
                stack.callback(shut, driver)
                strength = f"up to {min(driver.max_force, block.max_force):g} N" if driver.max_force else "no forces"
                verdict = f"found    through the driver {driver_name}, with {strength}."
        except AmbfError as error:
            verdict = f"missing  {error}"
        head = f"{index:>2}  {name:<{width}}  "
        wrapper = textwrap.TextWrapper(118, "", " " * (len(head) + 9), break_long_words=False, break_on_hyphens=False)
        yield wrapper.fill(head + verdict)


def _described(reading: Reading | None) -> str:
    if reading is None:
        return "waiting for its first sample"
    position = " ".join(f"{round(each, 4) + 0:+.4f}" for each in reading.position)
    turn = rpy_of(rotation_of(reading.quaternion)) if math.hypot(*reading.quaternion) else (math.nan,) * 3
    buttons = ",".join(str(bit) for bit in range(32) if reading.buttons >> bit & 1) or "none"
    gripper = "none" if reading.gripper is None else f"{reading.gripper:.2f}"
    note = reading.problem or f"silent for {reading.overdue:.1f} s" * (reading.overdue > 0.1)
    angles = " ".join(f"{round(each, 2) + 0:+.2f}" for each in turn)
    return f"xyz {position} m  rpy {angles} rad  gripper {gripper}  buttons {buttons}  {note}".rstrip()


def _readings(driver: Driver) -> Iterator[str]:
    """Nothing is sent to the device."""
    from ambf_sim.devices.driver import shut
    from ambf_sim.devices.finding import describe_failure
    from ambf_sim.devices.messages import State

    latest: list[Reading | Exception | None] = [None]
    started, is_ending, has_ended = time.monotonic(), threading.Event(), threading.Event()

    def tick() -> bool:
        try:
            driver.simulator_state = State(simulated_time=time.monotonic() - started, is_running=True)
            latest[0] = driver.read()
        except Exception as error:
            latest[0] = error
            is_ending.set()
        if is_ending.is_set():
            has_ended.set()
        return not has_ended.is_set()

    try:
        driver.start(tick, 1000.0)
        while True:
            time.sleep(_PRINT_INTERVAL)
            if isinstance(reading := latest[0], Exception):
                raise AmbfError(describe_failure(reading))
            yield _described(reading)
    finally:
        is_ending.set()
        has_ended.wait(1.0)
        shut(driver)


def _simulators_readings(name: str) -> Iterator[str]:
    while device := next((each for each in _running() if each["name"] == name), None):
        yield _in_simulator(device)
        time.sleep(_PRINT_INTERVAL)


def _watch(file: DeviceFile, choice: str, seconds: float) -> None:
    from ambf_sim.devices.finding import open_driver

    if isinstance(block := file.blocks[file.index_of(choice)], AmbfError):
        raise block
    try:
        is_in_use = any(each["name"] == block.name for each in _running())
        lines = _simulators_readings(block.name) if is_in_use else _readings(open_driver(block)[1])
        deadline, is_terminal = time.monotonic() + seconds, sys.stdout.isatty()
        for line in lines:
            print(f"\r{line}\x1b[K" if is_terminal else line, end="" if is_terminal else "\n", flush=True)
            if time.monotonic() > deadline:
                break
    except AmbfError as error:
        raise AmbfError(f"device {quote(block.name)}: {error}") from None
    finally:
        print(end="\n" * sys.stdout.isatty())


def _run(options: argparse.Namespace) -> int:
    from ambf_sim.cli.teleoperation import device_file

    file = device_file(options)
    if options.device is not None:
        _watch(file, options.device, options.duration)
        return 0
    print(f"In {os.path.normpath(file.path)}:")
    with contextlib.ExitStack() as stack:
        for line in _lines(file, stack):
            print(line, flush=True)
    print("`ambf devices N` shows a device's readings, and `ambf_simulator -i N` uses it.")
    return 0


def add_command(commands: Any) -> None:
    parser = commands.add_parser("devices", help="list the input devices that are found, or show one's readings")
    parser.set_defaults(run=_run)
    add = parser.add_argument
    add("device", nargs="?", metavar="DEVICE", help="its number or name in the device file")
    add("--duration", type=flags.number_between(0, 1e12), default=math.inf, metavar="SECONDS", help="of the readings")
    add("--launch_file", type=Path, metavar="FILE", help="use the device file that it names")
    add("--input_devices_file", type=Path, metavar="FILE", help="default: the bundled one")
