"""Kinematics without a simulation: the dVRK's arms, and what an inverse returns."""

from ambf_sim.kinematics.dvrk import ECM, MTML, MTMR, PSM
from ambf_sim.kinematics.solver import Solution

__all__ = ["ECM", "MTML", "MTMR", "PSM", "Solution"]
