"""Kinematics without a simulation: the dVRK's arms, what an inverse returns, teleoperation, and rotations."""

from ambf_sim.kinematics.dvrk import ECM, MTML, MTMR, PSM
from ambf_sim.kinematics.solver import Solution
from ambf_sim.kinematics.teleoperation import Teleoperation
from ambf_sim.poses import quaternion_of, rotation_about, rotation_of, rotation_vector

__all__ = [
    "ECM",
    "MTML",
    "MTMR",
    "PSM",
    "Solution",
    "Teleoperation",
    "quaternion_of",
    "rotation_about",
    "rotation_of",
    "rotation_vector",
]
