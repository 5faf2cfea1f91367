"""The dVRK's right MTM. Its base frame is at the shoulder, and the hand comes from -y."""

from __future__ import annotations

import numpy as np

from ambf_sim.poses import Array, X, Y, Z
from modelling.assembly import Body, Item, Model, box, capsule, servo
from modelling.solids import bent, block, disc, plate, rod, tube

_ACROSS = (-1.0, 0.0, 0.0)
_ELBOW = np.array((0, 0, -0.2794))
_PLATFORM = _ELBOW - (0, 0.3645, 0)
_HAND = _PLATFORM + np.array((0, 0, 0.1506))
_LEVER = np.array((0, 0.08, 0))  # behind the shoulder and the elbow, for the rod that bends the elbow
_ROTOR = 1e-4  # kg m^2


def _stand(model: Model) -> Body:
    floor = -model.place[2, 3]
    looks = [
        rod("slate", (0, 0, 0.085), (0, 0, 0.17), 0.06),
        block("white", (-0.045, -0.03, 0.11), (0.045, 0.34, 0.18), 0.03, axis=0),
        block("white", (-0.04, 0.26, floor), (0.04, 0.335, 0.12), 0.02),
        block("slate", (-0.16, 0.05, floor), (0.16, 0.38, floor + 0.018), 0.05),
    ]
    return model.body("base", 0, (0, 0, 0), looks, [box((-0.04, 0.26, floor), (0.04, 0.335, 0.18))])


def _arm(model: Model, base: Body) -> tuple[Body, list[Item]]:
    looks = [rod("blue", (0, 0, 0.06), (0, 0, 0.085), 0.055)]
    looks += [plate("slate", 0, (side * 0.032, side * 0.044), (0, 0, 0.04), (0, 0.045, 0.03)) for side in (-1, 1)]
    turret = model.body("turret", 0.8, (0, 0, 0), looks)
    looks = [
        plate("white", 0, (-0.016, 0.016), (0, 0, 0.032), (0, _ELBOW[2], 0.022)),
        disc("steel", (0, 0, 0), X, 0.014, 0.096),
    ]
    upper = model.body(
        "upper_arm", 0.3, (0, 0, 0), looks, [capsule((0, 0, -0.07), _ELBOW + np.multiply(Z, 0.05), 0.02)]
    )
    spine = (_LEVER[1], _ELBOW[2], 0.014), (0, _ELBOW[2], 0.021), (_PLATFORM[1], _ELBOW[2], 0.014)
    looks = [
        plate("white", 0, (-0.0135, 0.0135), *spine),
        disc("blue", _ELBOW, X, 0.026, 0.042),
        disc("slate", _PLATFORM, Z, 0.024, 0.036),
        disc("slate", _ELBOW + _LEVER, X, 0.024, 0.034),
    ]
    forearm = model.body(
        "forearm", 0.4, _ELBOW, looks, [capsule(_ELBOW, _PLATFORM, 0.018)], centre=_ELBOW - (0, 0.02, 0)
    )
    looks = [plate("grey", 0, (0.017, 0.025), (0, 0, 0.02), (_LEVER[1], 0, 0.012))]
    lever = model.body("lever", 0.1, (0, 0, 0), looks, passive=True)
    looks = [plate("steel", 0, (0.0175, 0.031), (_LEVER[1], 0, 0.007), (_LEVER[1], _ELBOW[2], 0.007))]
    link = model.body("rod", 0.1, _LEVER, looks, passive=True)
    joints = [
        model.joint("outer_yaw", base, turret, Z, (-1.13446, 0.698132), **servo(1.861, 1)),
        model.joint("shoulder_pitch", turret, upper, _ACROSS, (-0.31416, 1.13446), **servo(3.217, 0.8)),
        model.joint("elbow_pitch", upper, forearm, _ACROSS, (-0.872665, 0.610865), **servo(1.96, 0.8)),
    ]
    model.joint("lever", upper, lever, _ACROSS, passive=True)
    model.joint("rod_top", lever, link, _ACROSS, passive=True)
    model.joint("rod_end", forearm, link, _ACROSS, pivot=_ELBOW + _LEVER, passive=True)
    return forearm, joints


def _gimbal_link(model: Model, name: str, mass: float, start: Array, end: Array, centre: Array) -> Body:
    """A quarter turn around the hand, between two offsets from it, with the next motor at its end."""
    axis = end / np.linalg.norm(end)
    looks = [
        tube("grey", bent((_HAND + start, _HAND + start + end, _HAND + end), 0.03), 0.008),
        disc("slate", _HAND + end, axis, 0.015, 0.022),
        disc("blue", _HAND + start, start / np.linalg.norm(start), 0.013, 0.018),
    ]
    return model.body(name, mass, _HAND, looks, centre=_HAND + centre, rotor=_ROTOR)


def mtm(place: Array) -> Model:
    model = Model("mtmr", "mtm", place)
    base = _stand(model)
    forearm, joints = _arm(model, base)
    x, y, z = np.eye(3)
    platform = _gimbal_link(model, "platform", 0.1, -0.124 * z, 0.105 * x, -0.08 * z)
    pitch_link = _gimbal_link(model, "outer_gimbal", 0.05, 0.085 * x, -0.085 * z, 0.03 * x)
    yaw_link = _gimbal_link(model, "inner_gimbal", 0.03, -0.065 * z, 0.06 * y, -0.02 * z)
    looks = [rod("steel", _HAND - 0.02 * y, _HAND + 0.05 * y, 0.005), disc("black", _HAND + 0.035 * y, Y, 0.009, 0.014)]
    handle = model.body(
        "handle", 0.02, _HAND, looks, [capsule(_HAND - 0.02 * y, _HAND + 0.03 * y, 0.005)], rotor=_ROTOR
    )
    joints += [
        model.joint("wrist_platform", forearm, platform, Z, (-1.658, 3.5779), **servo(0.309, 3)),
        model.joint("wrist_pitch", platform, pitch_link, _ACROSS, (-1.658, 3.2288), **servo(0.0968, 3)),
        model.joint("wrist_yaw", pitch_link, yaw_link, Z, (-0.785398, 0.785398), **servo(0.0968, 3)),
        model.joint("wrist_roll", yaw_link, handle, Y, (-8.37758, 7.85398), **servo(0.0229, 3)),
    ]
    jaw = []
    for number, side in ((1, 1), (2, -1)):
        hinge = _HAND + 0.028 * y + 0.007 * side * x
        looks = [
            plate(
                "black",
                2,
                (_HAND[2] - 0.005, _HAND[2] + 0.005),
                (hinge[0], hinge[1], 0.002),
                (hinge[0], hinge[1] - 0.048, 0.002),
            )
        ]
        loop = [
            hinge + np.array((side * (0.011 + 0.009 * np.cos(a)), -0.038, 0.009 * np.sin(a)))
            for a in np.arange(16) * np.pi / 8
        ]
        finger = model.body(
            f"finger_{number}", 0.003, hinge, [*looks, tube("blue", loop, 0.0018, is_endless=True)], rotor=1e-5
        )
        jaw.append(model.joint(finger.name, handle, finger, side * z, (0, 0.523599), 0.3, **servo(0.02, 3)))
    frame = handle.local(_HAND, np.array(((0, 1, 0), (0, 0, 1), (1, 0, 0))))
    # Not at the root, where a real one's topics are.
    model.add("arms", "MTMR", base=base, tip=handle, tip_location=frame, joints=joints, jaw=jaw)
    return model
