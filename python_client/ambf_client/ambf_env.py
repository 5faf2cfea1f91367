"""AMBF's environment: one body of a running simulator, driven by pose commands in lock-step."""

from __future__ import annotations

import math
import reprlib
from typing import Any

import numpy as np

from .client import Client
from .errors import ClientError, CommandRefused

try:
    import gymnasium
except ImportError as error:
    raise ImportError(f"AmbfEnv needs Gymnasium ({error}). Run: pip install gymnasium") from None

__all__ = ["AmbfEnv", "Observation"]

_ACTION_COST = 4.0


class Observation:
    """The latest step, under AMBF's names."""

    def __init__(self) -> None:
        self.state: Any = np.zeros(13)
        self.dist = self.reward = self.prev_reward = self.cur_reward = 0.0
        self.is_done = False
        self.info: dict[str, Any] = {}
        self.sim_step_no = 0

    def cur_observation(self) -> tuple[Any, float, bool, dict[str, Any]]:
        return self.state.copy(), self.reward, self.is_done, self.info


class AmbfEnv(gymnasium.Env):
    """The action is the body's pose and a joint value. The observation is its pose, the base's, and the steps taken.

    Args:
        a_name: The body to drive, unless `make` names it later.
        base: The body to bring it to.
        client: One that is connected, and stays so. By default it makes its own.
    """

    def __init__(self, a_name: str | None = None, base: str = "PegBase", *, client: Client | None = None) -> None:
        self.action_lims_low = np.array((-30, -30, -30, -2, -2, -2, 0), np.float32)
        self.action_lims_high = np.array((30, 30, 30, 2, 2, 2, 1), np.float32)
        self.action_space = gymnasium.spaces.Box(self.action_lims_low, self.action_lims_high)
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (13,), np.float64)
        self.n_skip_steps, self.enable_step_throttling, self.obs = 5, True, Observation()
        self.obj_handle: Any = None
        self._owns_client, self.ambf_client = client is None, client or Client("ambf_env")
        try:
            if client is None:
                self.ambf_client.connect()
            self.world_handle: Any = self.ambf_client.get_world_handle()
            self.base_handle = self._body(base, "Name the body to approach with base=")
            if a_name is not None:
                self.make(a_name)
        except BaseException:
            if client is None:
                self.ambf_client.clean_up()
            raise

    def _body(self, name: str, advice: str) -> Any:
        if not hasattr(handle := self.ambf_client.get_obj_handle(name), "pose_command"):
            known = ", ".join(self.ambf_client.get_obj_names()[:12])
            raise ClientError(f"{name!r} is not the name of one body. {advice}. The first objects are: {known}")
        return handle

    def make(self, a_name: str) -> None:
        self.obj_handle = self._body(a_name, "Name the body to drive")

    def skip_sim_steps(self, num: int) -> None:
        """The simulator's updates in each step."""
        if isinstance(num, bool) or not hasattr(num, "__index__") or num < 1:
            raise CommandRefused(f"the number of steps must be a whole number, 1 or more, not {num!r}.")
        self.n_skip_steps = int(num)

    def set_throttling_enable(self, check: bool) -> None:
        """Without it, the simulator runs by the clock, and `step` does not wait."""
        self.enable_step_throttling = bool(check)
        if not check:
            self.world_handle.resume()

    def _command(self, action: Any) -> None:
        if self.obj_handle is None:
            raise ClientError("no body has been chosen. Call make(name) first.")
        self.obj_handle.pose_command(*action)

    def _advance(self) -> None:
        if self.enable_step_throttling:
            self.world_handle.step(self.n_skip_steps)
        obs, count = self.obs, self.world_handle.get_sim_step()
        own, base = self.obj_handle.get_pose(), self.base_handle.get_pose()
        obs.state = np.array([*own, *base, count - obs.sim_step_no], float)
        obs.sim_step_no, obs.dist = count, math.dist(own[:3], base[:3])

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        """Resets the world, and takes one step with the zero action."""
        super().reset(seed=seed)
        if self.enable_step_throttling:
            self.world_handle.step(0)  # or it would run on between the reset and the step
        self._command([0.0] * 7)
        self.world_handle.reset()
        self.obs = Observation()
        self.obs.sim_step_no = self.world_handle.get_sim_step()
        self._advance()
        return self.obs.state.copy(), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        try:
            values = np.asarray(action, float)
        except (TypeError, ValueError):
            values = np.zeros(0)
        if values.shape != (7,) or not np.isfinite(values).all():
            raise CommandRefused(f"the action must be 7 finite numbers in a row, not {reprlib.repr(action)}.")
        values, obs = values.clip(self.action_lims_low, self.action_lims_high), self.obs
        self._command(values.tolist())
        before = obs.dist
        self._advance()
        obs.prev_reward = obs.cur_reward
        obs.reward = obs.cur_reward = before - obs.dist - _ACTION_COST * float(values @ values)
        return obs.state.copy(), obs.reward, False, False, {}

    def render(self, mode: Any = None) -> None:
        """The simulator has its own window."""

    def close(self) -> None:
        if self._owns_client:
            self.ambf_client.clean_up()
        elif not self.ambf_client.is_shutdown():
            self.world_handle.resume()
