"""What holds for the Geomagic Touch and the Phantoms, however they are reached."""

from __future__ import annotations

from ambf_sim.poses import Quaternion

NAMES = ("Touch", "PHANTOM", "Geomagic")
AXES: Quaternion = (0.5, 0.5, 0.5, 0.5)  # OpenHaptics' x is to the right, its y up, and its z towards the operator

# N and N/m, by a part of the name
_LIMITS = {
    "touch x": (7.9, 1000.0),
    "desktop": (7.9, 1000.0),
    "touch": (3.3, 400.0),
    "omni": (3.3, 700.0),
    "premium 1.5 6dof": (8.5, 800.0),
    "premium 3.0 6dof": (22.0, 1000.0),
    "premium": (6.0, 1000.0),
}


def limits_of(model: str) -> tuple[float, float]:
    """An unknown model counts as the weakest."""
    return next((limits for part, limits in _LIMITS.items() if part in model.lower()), _LIMITS["touch"])


def is_same_model(wanted: str, found: str) -> bool:
    """The Omni was renamed Touch, and the Desktop Touch X. A bare brand fits every model."""
    first, second = (
        " ".join(word for word in name.lower().split() if word not in ("phantom", "geomagic"))
        .replace("omni", "touch")
        .replace("desktop", "touch x")
        for name in (wanted, found)
    )
    return first in ("", second)
