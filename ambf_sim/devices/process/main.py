"""A device's process. Its main thread does all that may wait, so that the ticks never do."""

from __future__ import annotations

import gc
import logging
import os
import signal
import sys
import threading
import time
from multiprocessing.connection import Connection

from ambf_sim.description.devices import DeviceSpec
from ambf_sim.devices.driver import Driver, shut
from ambf_sim.devices.finding import describe_failure, open_driver
from ambf_sim.devices.guard.launcher import Guard
from ambf_sim.devices.guard.reopening import Reopening
from ambf_sim.devices.messages import Found
from ambf_sim.devices.process.loop import DeviceLoop, DeviceSettings
from ambf_sim.devices.recordings import Recorder
from ambf_sim.devices.shared_buffer import SharedBuffers
from ambf_sim.errors import quote
from ambf_sim.helpers import log_to_terminal, on_ending_signals

_CHORE_INTERVAL = 0.05  # s
_RETRY_INTERVAL = 1.0  # s
_TIME_TO_RECLAIM = 10.0  # s
_LONGEST_TICK = 1.0  # s, or that many periods if they are longer
_log = logging.getLogger("ambf_sim")


class Attendant:
    def __init__(self, connection: Connection, buffers: SharedBuffers) -> None:
        self._connection = connection
        message: tuple[DeviceSpec, DeviceSettings, frozenset[str] | None] = connection.recv()
        self._spec, self._settings, self._earlier_claims = message  # of the process that this one replaces
        self._started = time.monotonic()
        self._loop = DeviceLoop(self._spec, self._settings, buffers)
        self._is_ending = False
        self._said = ""
        self._reserved: dict[str, int] = {}

    def end(self) -> None:
        self._is_ending = True
        self._loop.stop()

    def _take_signals(self) -> None:
        on_ending_signals(self.end)
        signal.signal(signal.SIGQUIT, lambda *_: self.end())

    def _await_simulators_end(self) -> None:
        self._connection.poll(None)
        self.end()

    def _say(self, text: str) -> None:
        if text and text != self._said:
            _log.warning("device %s: %s", quote(self._spec.name), text)
        self._said = text

    def _save(self) -> None:
        if recorder := self._loop.recorder:
            try:
                recorder.flush()
            except OSError as error:
                self._loop.recorder = None
                _log.error("the recording %s ends here: %s.", recorder.path, error.strerror)

    def _guard_for(self, name: str, driver: Driver) -> Guard | None:
        if not (self._settings.has_forces and driver.max_force):
            return None
        return Guard(self._spec.name, driver.remote_cutoff() or Reopening(self._spec, name, self._reserved))

    def _exit_if_hung(self) -> None:
        """A call that never returns ends only with its process. The simulator starts a new one."""
        loop = self._loop
        if time.monotonic() - loop.ticked > _LONGEST_TICK * max(1, 3 / self._settings.rate):
            time.sleep(_CHORE_INTERVAL)  # the whole process may have been stopped
            if time.monotonic() - loop.ticked > _LONGEST_TICK and not loop.has_ended.is_set():
                self._say("its driver has stopped answering.")
                self._save()
                os._exit(1)

    def _attend(self, name: str, driver: Driver) -> None:
        """Until the device fails, or the process is to end."""
        loop, guard = self._loop, None
        try:
            guard = self._guard_for(name, driver)
            loop.start(driver, guard.pulse if guard else None)
            while not loop.has_ended.wait(_CHORE_INTERVAL):
                self._exit_if_hung()
                self._say(loop.problem)
                self._save()
                if guard:
                    guard.keep()
        except Exception as error:
            loop.failure = describe_failure(error)
        finally:
            loop.has_ended.set()
            shut(driver)
            self._save()
            if guard:
                guard.dismiss()
        loop.report(f"lost: {loop.failure}" if loop.failure else "ended")
        if not self._is_ending:
            self._say(f"{loop.failure} It gives no force, and is taken up again when it is back.")

    def _open(self) -> tuple[str, Driver]:
        # Another block's process may be starting again too, and its device is free meanwhile.
        may_claim = self._earlier_claims if time.monotonic() < self._started + _TIME_TO_RECLAIM else None
        name, driver = open_driver(
            self._spec, has_forces=self._settings.has_forces, reserved=self._reserved, may_claim=may_claim
        )
        self._take_signals()  # rclpy's own handlers would shut it down before the last zero was sent
        try:
            if self._settings.recordings and not self._loop.recorder:
                self._loop.recorder = Recorder(self._settings.recordings, self._spec.name)
                _log.info("Recording %s in %s", quote(self._spec.name), self._loop.recorder.path)
        except Exception:
            shut(driver)
            raise
        driver.device_claims.reserve()
        return name, driver

    def run(self) -> None:
        self._take_signals()
        threading.Thread(target=self._await_simulators_end, name="simulator watch", daemon=True).start()
        is_first = self._earlier_claims is None
        while not self._is_ending:
            try:
                name, driver = self._open()
            except Exception as error:
                if is_first:
                    self._connection.send(describe_failure(error))
                    return
            else:
                if is_first:
                    self._connection.send(
                        Found(name, driver.max_force, driver.max_stiffness, frozenset(self._reserved))
                    )
                else:
                    _log.info("Device %s is back.", quote(self._spec.name))
                gc.freeze()  # a full collection would cost several ticks
                self._attend(name, driver)
            is_first, until = False, time.monotonic() + _RETRY_INTERVAL
            while not self._is_ending and time.monotonic() < until:
                time.sleep(_CHORE_INTERVAL)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.setswitchinterval(0.0002)
    log_to_terminal()
    try:
        Attendant(Connection(int(sys.argv[1])), SharedBuffers(int(sys.argv[2]))).run()
    except (EOFError, ConnectionError):  # the simulator has ended before it began
        os._exit(0)


if __name__ == "__main__":
    main()
