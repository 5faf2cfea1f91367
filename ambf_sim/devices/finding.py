"""Choosing and opening the driver for a block of the device file."""

from __future__ import annotations

from ambf_sim.description.devices import DeviceSpec
from ambf_sim.devices.claims import Claims
from ambf_sim.devices.driver import DeviceError, Driver, shut
from ambf_sim.errors import AmbfError, listing, quote, suggestion
from ambf_sim.registry import DEVICES


def _drivers_for(spec: DeviceSpec) -> list[str]:
    if spec.driver:
        return [spec.driver.lower()]
    drivers, served = [], []
    for name in DEVICES.names():
        try:
            factory = DEVICES[name]
        except ImportError as error:  # one broken package must not hide the other drivers
            served.append(f"{name}, which cannot be imported ({error})")
            continue
        names = getattr(factory, "names", ())
        served += names
        if spec.hardware.lower().startswith(tuple(each.lower() for each in names)):
            drivers.append(name)
    if not drivers:
        raise DeviceError(
            f"no driver serves the hardware name {quote(spec.hardware)}.{suggestion(spec.hardware, served)} "
            f"Known: {listing(dict.fromkeys(served))}."
        )
    return drivers


def describe_failure(error: Exception) -> str:
    return str(error) if isinstance(error, AmbfError) else f"its driver failed with {error!r}."


def make_driver(spec: DeviceSpec, name: str) -> Driver:
    factory = DEVICES[name]
    driver: Driver = factory(spec.hardware, spec.address)
    if getattr(factory, "parameters", None):
        driver.settings = spec.settings
    return driver


def open_driver(
    spec: DeviceSpec,
    *,
    has_forces: bool = False,
    reserved: dict[str, int] | None = None,
    may_claim: frozenset[str] | None = None,
) -> tuple[str, Driver]:
    """The first that finds the device, and its name. Otherwise it raises `AmbfError` with what each one lacks."""
    problems = {}
    for name in _drivers_for(spec):
        driver = make_driver(spec, name)
        driver.device_claims = Claims(reserved, may_claim)
        try:
            driver.prepare()
            driver.open()
            if has_forces:
                driver.enable_forces()
        except Exception as error:
            shut(driver)
            problems[name] = describe_failure(error)
        else:
            return name, driver
    first, *others = problems.items()
    raise DeviceError(first[1] + "".join(f" Through {name}: {problem}" for name, problem in others))
