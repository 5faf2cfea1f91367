"""Kinematics without a simulation: the dVRK's arms, what an inverse returns, and teleoperation."""

from ambf_sim.kinematics.dvrk import ECM, MTML, MTMR, PSM
from ambf_sim.kinematics.solver import Solution
from ambf_sim.kinematics.teleoperation import Teleoperation

__all__ = ["ECM", "MTML", "MTMR", "PSM", "Solution", "Teleoperation"]
