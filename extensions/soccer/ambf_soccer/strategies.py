"""Finding a strategy by its name."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable

from ambf_soccer.errors import SoccerError
from ambf_soccer.robot import Robot

SAMPLES = ("minimal", "chaser", "team")


def find_strategy(name: str) -> Callable[[Robot], None]:
    """A sample's name, or "module:function"."""
    if name not in SAMPLES and ":" not in name:
        raise SoccerError(f"a strategy is {', '.join(SAMPLES)} or MODULE:FUNCTION, not {name!r}.")
    try:
        strategy: Callable[[Robot], None] = pkgutil.resolve_name(
            f"ambf_soccer.samples.{name}:play" if name in SAMPLES else name
        )
    except (ImportError, AttributeError, ValueError) as error:
        raise SoccerError(f"the strategy {name!r} cannot be imported: {error}.") from error
    return strategy
