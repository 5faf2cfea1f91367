"""Parameters on a ROS 1 master. It tells nobody of a refusal, so a refused value stays there, with a warning."""

from __future__ import annotations

import contextlib
import http.client
import xmlrpc.client
from typing import Any

from ambf_client import CommandRefused, SimulatorLost, ros_environment
from ambf_sim.ros.parameters import Owner, Parameters, Values


def _flattened(tree: Any, prefix: str = "") -> Values:
    if not isinstance(tree, dict):
        is_plain = not isinstance(tree, xmlrpc.client.Binary | xmlrpc.client.DateTime)
        return {prefix.rstrip("/"): tree if is_plain else repr(tree)}
    return {key: value for name, part in tree.items() for key, value in _flattened(part, f"{prefix}{name}/").items()}


class MasterParameters:
    def __init__(self, node_name: str) -> None:
        self._caller = f"/{node_name}"
        self._shown: dict[Owner, Values] = {}  # the simulator's values when they were last compared
        self._refused: dict[Owner, str] = {}

    def exchange(self, parameters: Parameters) -> None:
        owners = parameters.values().keys()
        try:
            with xmlrpc.client.ServerProxy(ros_environment.master_uri()) as master:
                for owner in self._shown.keys() - owners:
                    for key in self._shown.pop(owner):
                        master.deleteParam(self._caller, f"{owner.base}/{key}")
                for owner in owners:
                    self._exchange_one(master, parameters, owner)
        except SimulatorLost:
            raise
        except (OSError, xmlrpc.client.Error, http.client.HTTPException):
            pass  # the master is away; a new one gets all the values

    def _exchange_one(self, master: Any, parameters: Parameters, owner: Owner) -> None:
        status, _, tree = master.getParam(self._caller, owner.base)
        stored, own = _flattened(tree) if status == 1 else {}, parameters.values().get(owner, {})
        # As in AMBF, the simulator's values replace what an earlier run left.
        shown = self._shown.get(owner, {})
        unchanged = [key for key in own if key in stored and shown.get(key) == own[key]]
        wanted = {key: stored[key] for key in unchanged if stored[key] != own[key]}
        for key in own.keys() - unchanged:
            if stored.get(key) != own[key]:
                master.setParam(self._caller, f"{owner.base}/{key}", own[key])
        self._shown[owner] = own
        attempt = repr((wanted, list(parameters.connection.view[0])))  # a missing parent may be loaded later
        if not wanted or attempt == self._refused.get(owner):
            return
        accepted = self._set(parameters, owner, wanted)
        self._refused[owner] = "" if len(accepted) == len(wanted) else attempt
        now = parameters.values().get(owner, own)
        self._shown[owner] = own | {key: now[key] for key in accepted}
        for key in (key for key in accepted if now[key] != wanted[key]):  # such as a parent's whole identifier
            master.setParam(self._caller, f"{owner.base}/{key}", now[key])

    @staticmethod
    def _set(parameters: Parameters, owner: Owner, wanted: Values) -> list[str]:
        """Together, as one may depend on another; or else those that can be. Returns which were set."""
        with contextlib.suppress(CommandRefused):
            parameters.set(owner, wanted)
            return list(wanted)
        accepted = []
        for key, value in wanted.items():
            try:
                parameters.set(owner, {key: value})
                accepted.append(key)
            except CommandRefused as error:
                parameters.connection.on_notice(f"refused the parameter {owner.base}/{key}: {error}")
        return accepted
