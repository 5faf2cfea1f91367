"""A measured figure and its target."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    least: float | None = None
    most: float | None = None

    @property
    def is_met(self) -> bool:
        return (self.least is None or self.value >= self.least) and (self.most is None or self.value <= self.most)

    def row(self) -> str:
        target = (
            f"{self.least:g} or more"
            if self.least is not None
            else f"{self.most:g} or less"
            if self.most is not None
            else ""
        )
        value = f"{self.value:,.0f}" if abs(self.value) >= 100 else f"{self.value:.3g}"
        return f"| {self.name} | {value} {self.unit} | {target}{'' if self.is_met else ' (MISSED)'} |"


@dataclass(frozen=True)
class Unmeasured:
    """A figure that was skipped, or whose measurement failed."""

    name: str
    reason: str
    is_met: bool

    def row(self) -> str:
        return f"| {self.name} | {self.reason} | {'' if self.is_met else '(MISSED)'} |"
