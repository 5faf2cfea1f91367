"""What runs around the solvers' steps."""

from __future__ import annotations

from collections.abc import Callable

Hook = Callable[[], None]
Servo = Callable[[], int]


class Schedule:
    """Each object adds its hooks anew when the solvers have been built. Steps are taken in batches.

    Attributes:
        controllers: What must run before each step, by its owner.
        agents: What must run after those, by its owner's number. Agents see the same readings whatever their order.
        servos: What must run after both, as it follows their commands. Each returns how many steps it can miss.
        step: Counts the steps in which anything ran before the solvers. Unlike the world's, it never goes back.
        markers, followers: What must run before the last step of a batch, and after it.
        is_acting: Whether the agents are running.
    """

    def __init__(self, forget_readings: Hook) -> None:
        self._forget_readings = forget_readings
        self.controllers: dict[object, Hook] = {}
        self.agents: dict[int, Hook] = {}
        self.servos: dict[object, Servo] = {}
        self.step = self._next_due = 0
        self._dues: dict[object, int] = {}
        self.markers: list[Hook] = []
        self.followers: list[Hook] = []
        self.is_acting = False

    def clear(self) -> None:
        for hooks in (self.controllers, self.agents, self.servos, self._dues, self.markers, self.followers):
            hooks.clear()

    def call_servo(self, owner: object, servo: Servo) -> None:
        """From the next step on, which may be within a batch."""
        self.servos[owner], self._dues[owner], self._next_due = servo, 0, 0

    def before_each_step(self) -> list[Hook]:
        hooks = [*self.controllers.values(), *([self._act] if self.agents else [])]
        return [*hooks, self._serve] if hooks or self.servos else hooks

    def after_batch(self) -> None:
        for follower in self.followers:
            follower()
        self._forget_readings()

    def _act(self) -> None:
        self.is_acting = True
        try:
            for _, agent in sorted(self.agents.items()):
                agent()
        finally:
            self.is_acting = False
        self._forget_readings()

    def _serve(self) -> None:
        self.step = now = self.step + 1
        if now >= self._next_due:
            dues = self._dues
            for owner, servo in list(self.servos.items()):
                if dues[owner] <= now:
                    dues[owner] = now + 1 + servo()
            self._next_due = min(map(dues.__getitem__, self.servos), default=0)
