"""The cutoff that works for any driver: open the device again, and send it zeros."""

from __future__ import annotations

import threading
import time
from collections.abc import Collection

from ambf_sim.description.devices import DeviceSpec
from ambf_sim.devices.claims import Claims
from ambf_sim.devices.driver import Driver, shut
from ambf_sim.devices.finding import make_driver
from ambf_sim.devices.guard.cutoff import Cutoff
from ambf_sim.poses import ZERO

_TIME_TO_COME_FREE = 2.0  # s
_RETRY_INTERVAL = 0.0005  # s
_RATE = 1000.0  # Hz
_ZEROS = 3  # a servo thread sends a tick's force only after the tick


class Reopening(Cutoff):
    is_exclusive = True

    def __init__(self, spec: DeviceSpec, driver_name: str, claims: Collection[str]) -> None:
        self._spec, self._driver_name, self._claims = spec, driver_name, frozenset(claims)

    def _new_driver(self) -> Driver:
        driver = make_driver(self._spec, self._driver_name)
        driver.device_claims = Claims(allowed=self._claims)  # another device of its kind may be free too
        driver.prepare()
        return driver

    def prepare(self) -> None:
        self._driver = self._new_driver()

    def cut(self) -> None:
        deadline = time.monotonic() + _TIME_TO_COME_FREE
        while True:
            try:
                return _send_zeros(self._driver)
            except Exception:  # a killed process keeps the device until the system has cleared it away
                if time.monotonic() > deadline:
                    raise
            time.sleep(_RETRY_INTERVAL)
            self.prepare()


def _send_zeros(driver: Driver) -> None:
    outcomes: list[Exception | None] = []
    has_ended = threading.Event()

    def tick() -> bool:
        try:
            driver.write(ZERO, ZERO)
            outcomes.append(None)
        except Exception as error:
            outcomes.append(error)
        if len(outcomes) >= _ZEROS:
            has_ended.set()
        return not has_ended.is_set()

    try:
        driver.open()
        driver.enable_forces()
        driver.start(tick, _RATE)
        has_ended.wait(_TIME_TO_COME_FREE)
    finally:
        shut(driver)
    if None not in outcomes:
        raise next(filter(None, outcomes), TimeoutError())
