"""Each generated file: what it is, and the models in it. Those around the origin fit together in any combination."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from ambf_sim.description.adf.writing import xyz
from ambf_sim.poses import Numbers
from ambf_sim.scoring.stitches import KnotTying, WoundClosure
from modelling import (
    gallbladder,
    gauze,
    grippers,
    hand_held,
    industrial,
    instruments,
    knots,
    master,
    patient_side,
    puzzles,
    soft,
    tasks,
    wet,
)
from modelling.assembly import CLOSE_UP, Model, at
from modelling.patient_side import Tool
from modelling.solids import loft, outline

# Seen from +x, where the surgeon is: each remote centre, how far its linkage is swung to the right, and its aim.
_PORTS = {
    1: ((0.02, 0.085, 0.135), 55, (0.005, 0.03, 0.055)),
    2: ((0.02, -0.085, 0.135), -55, (0.005, -0.03, 0.055)),
    3: ((-0.1, 0.09, 0.135), 25, (-0.04, 0.02, 0.06)),
}


def _psm(number: int, tool: Tool) -> Model:
    port, swing, aim = _PORTS[number]
    return patient_side.psm(number, tool, at(port, -math.radians(90 + swing)), aim)


def _psm_with(*tools: str) -> Model:
    port, swing, aim = _PORTS[1]
    return instruments.psm(1, tools, at(port, -math.radians(90 + swing)), aim)


def _stabbing_scissors() -> Model:
    model = _psm(2, "scissors")
    for blade in (each for each in model.items if each.kind == "bodies" and each.name.startswith("jaw")):
        del model.meshes[blade.keys["collision mesh"]]
        blade.keys["collision mesh"] = ""
    return model


def _ecm() -> Model:
    return patient_side.ecm(at((0.13, 0, 0.175), -math.pi / 2), (0, 0, 0.015), 0.15)


def _room(eye: Numbers, target: Numbers, *, has_drape: bool = True, **optics: Any) -> Model:
    model = Model("", "room")
    if has_drape:
        # With so few triangles it is never drawn simplified, which would dip it into the floor.
        edge = outline([(x, y, 0.03) for x in (-0.17, 0.14) for y in (-0.19, 0.19)])
        model.body(
            "drape", 0, (0, 0, 0), [loft("teal", [np.insert(edge, 2, z, 1) for z in (-0.001, 0.0002)])], passive=True
        )
    lens = {"clipping_plane": {"near": 0.01, "far": 20}, "field_view_angle": 0.75, **optics}
    model.add("cameras", "default_camera", location=xyz(eye), look_at=xyz(target), up=xyz((0, 0, 1)), **lens)
    return model


def _theatre(*things: Model) -> list[Model]:
    arms = [_psm(1, "needle_driver"), _psm(2, "needle_driver"), _ecm()]
    return [_room((0.62, 0.26, 0.34), (0, 0, 0.15)), *arms, *things]


def _low_psm(number: int, tool: Tool) -> Model:
    """For work with the jaws almost level."""
    side = 1 if number == 1 else -1
    port = at((0.02, 0.12 * side, 0.115), -math.radians(90 + 15 * side))
    return patient_side.psm(number, tool, port, (0, 0.03 * side, 0.06))


def _trainer(arms: list[Model], *things: Model, is_dry: bool = False) -> list[Model]:
    bounce = {"bounce": {"r": 0.15, "g": 0.17, "b": 0.17}} if is_dry else {}
    optics = {"headlight": {"distance": 0.15 if is_dry else 0.125, **bounce}, "lens": {"vignetting": 0.4}}
    scope = patient_side.ecm(at((0.11, 0, 0.2), -math.pi / 2), (0, 0, 0.026), 0.12, **optics)
    return [_room((0.12, 0.015, 0.125), (0, 0, 0.028), has_drape=False, **optics, **CLOSE_UP), *arms, scope, *things]


def _suction() -> list[Model]:
    room, arm = _room((0.17, 0.03, 0.16), (0, 0.005, 0.02)), _psm(1, "suction")
    return [room, arm, wet.wound(blood=1.6e-5), wet.irrigation("BODY psm1 tip", saline=2e-5)]


def catalogue() -> dict[str, tuple[str, list[Model]]]:
    here = at()
    gripper = grippers.gripper(at((0.1, -0.16, 0.1)), has_sensors=False)
    sensing = grippers.gripper(at((0.1, 0.16, 0.1)), has_sensors=True)
    seven = industrial.seven_joint_arm(at((-0.7, 0, 0)))
    drivers = [_low_psm(number, "needle_driver") for number in (1, 2)]
    return {
        "scenes/surgery": ("Two PSMs and an ECM over a peg board.", _theatre(puzzles.peg_transfer(here))),
        "scenes/suturing": (
            "Two PSMs and an ECM over a tissue pad, with a needle and thread.",
            _theatre(soft.tissue_pad(here), soft.needle_and_thread(at((-0.012, 0.015, soft.PAD_TOP + 0.0005)))),
        ),
        "scenes/knot_tying": (
            "Two needle drivers over a short wound, with a needle and 15 cm of silk.",
            _trainer(drivers, knots.wound(KnotTying, 0.02), knots.suture(0.15)),
        ),
        "scenes/wound_closure": (
            "Two needle drivers over a wound with three pairs of marks, for a running suture.",
            _trainer(drivers, knots.wound(WoundClosure, 0.03), knots.suture(0.13)),
        ),
        "scenes/pattern_cut": (
            "Scissors and a grasper over gauze, with a circle to cut out.",
            _trainer([_psm(1, "scissors"), _low_psm(2, "grasper")], gauze.pattern(), is_dry=True),
        ),
        "scenes/suction": ("A PSM that sucks and rinses, over a wound with 16 ml of blood.", _suction()),
        "scenes/playground": (
            "Both grippers over the three puzzles.",
            [
                _room((0.55, 0.1, 0.33), (0, 0, 0.04), has_drape=False),
                *(gripper, sensing, puzzles.peg_transfer(here)),
                *(puzzles.ring_on_wire(at((-0.03, -0.17, 0))), puzzles.hinged_puzzle(at((-0.03, 0.17, 0)))),
            ],
        ),
        "robots/psm": ("The dVRK's PSM with a needle driver, as PSM1.", [_psm(1, "needle_driver")]),
        "robots/psm_scissors": ("A PSM with scissors that cut as they close, as PSM2.", [_psm(2, "scissors")]),
        "robots/psm_suction": ("A PSM with a suction tool, which has no roll or jaw, as PSM3.", [_psm(3, "suction")]),
        "robots/psm_grasper": ("A PSM with a fenestrated grasper for tissue, as PSM3.", [_psm(3, "grasper")]),
        "robots/psm_hook": ("A PSM with a cautery hook, as PSM1.", [_psm_with("hook")]),
        "robots/psm_clip_applier": ("A PSM with a clip applier and eight clips, as PSM1.", [_psm_with("clip_applier")]),
        "robots/psm_all_tools": (
            "A PSM whose six tools can be exchanged, as PSM1.",
            [_psm_with("needle_driver", "grasper", "scissors", "clip_applier", "hook", "suction")],
        ),
        "scenes/cholecystectomy": (
            "Two PSMs and an ECM over a liver and its gallbladder, with the cystic duct and artery.",
            [*gallbladder.theatre(("clip_applier", "scissors", "hook", "suction")), gallbladder.organs(has_tubes=True)],
        ),
        "tasks/dissection": (
            "A grasper and a hook over a gallbladder whose duct and artery are gone.",
            [*gallbladder.theatre(("hook",)), gallbladder.organs(has_tubes=False)],
        ),
        "robots/ecm": ("The dVRK's ECM with a stereo endoscope.", [_ecm()]),
        "robots/mtm": ("The dVRK's right MTM.", [master.mtm(at((0.6, -0.7, 0.55), math.pi / 2))]),
        "robots/seven_joint_arm": ("A redundant arm with a reach of 0.9 m.", [seven]),
        "robots/delta": ("A delta robot: three motors and five closed loops.", [industrial.delta(at((0, 1.1, 0)))]),
        "grippers/gripper": ("A weightless gripper that follows pose commands.", [gripper]),
        "grippers/sensing_gripper": ("That gripper with ray and contact sensors, and an actuator.", [sensing]),
        "grippers/hand_held_grasper": (
            "A laparoscopic grasper that pivots in a port, for an input device to hold.",
            [hand_held.grasper(at((0, 0, 0.2)))],
        ),
        "puzzles/peg_transfer": (
            "Six blocks to move from the pegs on the left to those on the right.",
            [puzzles.peg_transfer(here)],
        ),
        "puzzles/ring_on_wire": ("A ring to lead along a bent wire.", [puzzles.ring_on_wire(here)]),
        "puzzles/hinged_puzzle": ("Three hinged frames to fit over three posts.", [puzzles.hinged_puzzle(here)]),
        "soft/cloth": ("A square of gauze between four clips.", [soft.cloth(here)]),
        "soft/tissue_pad": ("A pad of 10 kPa tissue, fixed to its tray.", [soft.tissue_pad(here)]),
        "soft/wound": ("A hollow in 10 kPa tissue, with 16 ml of blood.", [wet.wound(blood=1.6e-5)]),
        "soft/balloon": ("A balloon of 6 cm.", [soft.balloon(at((0, -0.12, 0)))]),
        "soft/needle_and_thread": (
            "A half-circle needle with 12 cm of thread.",
            [soft.needle_and_thread(at((0.06, 0.05, 0)))],
        ),
        "tasks/table": ("A table with a camera and a lamp.", [tasks.table()]),
        "tasks/left_psm": ("A PSM with a needle driver, as PSM2.", [_psm(2, "needle_driver")]),
        "tasks/psm_scissors": ("Scissors whose blades touch nothing, and so cut end on.", [_stabbing_scissors()]),
        "tasks/needle": ("A half-circle needle.", [soft.needle(here)[0]]),
        "tasks/pegs": ("Twelve pegs and one block.", [puzzles.peg_transfer(here, blocks=1)]),
        "tasks/flap": ("A flap of 10 kPa tissue.", [tasks.flap()]),
        "tasks/dry_wound": ("A hollow in 10 kPa tissue, and blood to put in it.", [wet.wound(blood=0)]),
        "tasks/sucker": ("A PSM with a suction tool, as PSM1.", [_psm(1, "suction")]),
        "tasks/irrigator": ("Saline for that tool.", [wet.irrigation("psm1/BODY tip", saline=4e-6)]),
        "tasks/ball": ("A ball to look at.", [tasks.ball()]),
    }
