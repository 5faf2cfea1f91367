"""Measure the figures of docs/performance.md, on an otherwise idle machine. Name groups to run only those."""

import argparse
import logging
import os
import platform
import sys

os.environ |= {"AMBF_ROS": "off", "OPENBLAS_NUM_THREADS": "1"}

import aerial
import against_release
import against_sofa
import agents
import bundled
import cutting
import drilling
import experts
import fluid
import haptics
import in_process
import learning
import musculoskeletal
import over_ros
import pictures
import recordings
import sensing
import served
import served_operations
import soft
import viewing
from scenes import LAUNCH_FILE

GROUPS = {
    group.__name__: group
    for group in (
        *(in_process.accuracy, in_process.scaling),
        against_release.release,
        *(served.paced, served.latency, served.lock_step, served.start_up, served.memory),
        *(over_ros.ros_topics, over_ros.ros_latency, over_ros.recording, pictures.cameras, pictures.viewer),
        *(pictures.surgical_pictures, viewing.seeking, viewing.browser),
        *(recordings.whole_recordings, recordings.recording_cost),
        *(sensing.ghosts, sensing.rays, sensing.vehicle, sensing.needle_drift),
        *(bundled.scenes, bundled.psm_accuracy, bundled.inverse_kinematics),
        *(haptics.device_loops, haptics.force_cut_off, haptics.guards, haptics.knot_by_hand),
        *(soft.suturing_scene, soft.knot_scene),
        *(soft.cloth, soft.block, soft.soft_scaling, soft.soft_start_up),
        cutting.curved_cuts,
        *(drilling.drilling, drilling.drilling_pictures, drilling.drilling_task),
        *(experts.expert_success, experts.expert_speed),
        against_sofa.sofa,
        *(served_operations.stitching, served_operations.retraction),
        *(fluid.suction_scene, fluid.fluid_scaling, fluid.fluid_against_numpy, fluid.fluid_pictures, fluid.fluid_tasks),
        *(aerial.flight, aerial.flight_speed, aerial.aerial_resets, aerial.aerial_experts),
        *(musculoskeletal.opensim_speed, musculoskeletal.muscle_scaling),
        *(agents.many_agents, agents.speed_factors),
        *(learning.task_success, learning.task_speed, learning.task_scaling, learning.reset_memory),
    )
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    choices = f"{', '.join(GROUPS)}. With release, name its rows to run only those: {', '.join(against_release.ROWS)}"
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=choices)
    words = parser.parse_args().groups or list(GROUPS)
    rows = [word for word in words if word in against_release.ROWS and "release" in words]
    names = [word for word in words if word not in rows]
    if unknown := set(names) - set(GROUPS):
        parser.error(f"no group {', '.join(unknown)}; there are {choices}")
    if names != ["release"] and not LAUNCH_FILE.is_file():
        parser.error(
            f"AMBF's models are needed, and {LAUNCH_FILE} is missing. Set AMBF_CORPUS; see docs/development.md"
        )
    logging.disable(logging.WARNING)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| Measure | Result | Target |\n|---|---|---|")
    missed = 0
    for name in names:
        for figure in against_release.release(rows) if name == "release" else GROUPS[name]():
            print(figure.row(), flush=True)
            missed += not figure.is_met
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
