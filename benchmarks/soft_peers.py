"""The soft-body scenes in pybullet's deformable world and in MuJoCo. Each gives a function that takes some steps."""

import contextlib
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from ambf_sim.solvers.bullet.connection import pybullet
from soft_scenes import (
    BALL_RADIUS,
    BLOCK,
    CLOTH,
    CLOTH_MASS,
    CLOTH_SIDE,
    DENSITY,
    MODULUS,
    RATIO,
    TOOL_RADIUS,
    tool_height,
)

Peer = tuple[Callable[[int], None], Callable[[], Any]]  # steps, and the nodes


@contextlib.contextmanager
def _deformable_world() -> Iterator[dict[str, int]]:
    client = {"physicsClientId": pybullet.connect(pybullet.DIRECT)}
    pybullet.resetSimulation(pybullet.RESET_USE_DEFORMABLE_WORLD, **client)
    pybullet.setGravity(0, 0, -9.81, **client)
    pybullet.setPhysicsEngineParameter(fixedTimeStep=0.001, sparseSdfVoxelSize=0.005, **client)
    try:
        yield client
    finally:
        pybullet.disconnect(**client)


def _static(client: dict[str, int], position: tuple[float, ...], kind: int, **size: Any) -> int:
    shape = pybullet.createCollisionShape(kind, **size, **client)
    return pybullet.createMultiBody(0, shape, basePosition=position, useMaximalCoordinates=True, **client)


def _nodes(body: int, client: dict[str, int]) -> Callable[[], Any]:
    return lambda: np.array(pybullet.getMeshData(body, flags=pybullet.MESH_DATA_SIMULATION_MESH, **client)[1])


@contextlib.contextmanager
def pybullet_cloth(mesh: Path) -> Iterator[Peer]:
    """A net of springs of sqrt(3) E t / 2 stretches like the sheet."""
    with _deformable_world() as client:
        _static(client, (0, 0, -BALL_RADIUS), pybullet.GEOM_SPHERE, radius=BALL_RADIUS)
        stiffness = 3**0.5 / 2 * CLOTH["youngs modulus"] * CLOTH["thickness"]
        springs = {"useMassSpring": 1, "springElasticStiffness": stiffness, "springDampingStiffness": 0.001}
        sheet = pybullet.loadSoftBody(
            str(mesh), mass=CLOTH_MASS, collisionMargin=0.001, frictionCoeff=0.5, **springs, **client
        )

        def step(count: int) -> None:
            for _ in range(count):
                pybullet.stepSimulation(**client)

        yield step, _nodes(sheet, client)


@contextlib.contextmanager
def pybullet_block(folder: Path, points: Any, tetrahedra: Any) -> Iterator[Peer]:
    rows = ["# vtk DataFile Version 2.0", "block", "ASCII", "DATASET UNSTRUCTURED_GRID", f"POINTS {len(points)} double"]
    rows += [" ".join(map(str, point)) for point in points.tolist()] + [
        "",
        f"CELLS {len(tetrahedra)} {5 * len(tetrahedra)}",
    ]
    rows += [" ".join(map(str, (4, *cell))) for cell in tetrahedra.tolist()] + ["", f"CELL_TYPES {len(tetrahedra)}"]
    (folder / "block.vtk").write_text("\n".join(rows + ["10"] * len(tetrahedra)) + "\n")
    shear = MODULUS / (2 * (1 + RATIO))
    law = {
        "useNeoHookean": 1,
        "NeoHookeanMu": shear,
        "NeoHookeanLambda": shear * 2 * RATIO / (1 - 2 * RATIO),
        "NeoHookeanDamping": 1e-3,
    }
    with _deformable_world() as client:
        _static(client, (0, 0, -0.05), pybullet.GEOM_BOX, halfExtents=(1, 1, 0.05))
        tool, steps = (
            _static(client, (0, 0, tool_height(0)), pybullet.GEOM_SPHERE, radius=TOOL_RADIUS),
            itertools.count(),
        )
        block = pybullet.loadSoftBody(
            str(folder / "block.vtk"),
            mass=DENSITY * np.prod(BLOCK),
            collisionMargin=1e-4,
            frictionCoeff=0.5,
            **law,
            **client,
        )

        def step(count: int) -> None:
            for _ in range(count):
                pybullet.resetBasePositionAndOrientation(
                    tool, (0, 0, tool_height(next(steps) / 1000)), (0, 0, 0, 1), **client
                )
                pybullet.stepSimulation(**client)

        yield step, _nodes(block, client)


def _mujoco(bodies: str, substeps: int = 1) -> Peer:
    options = f'<option timestep="{0.001 / substeps}" solver="CG" tolerance="1e-6"/><size memory="100M"/>'
    model = mujoco.MjModel.from_xml_string(f"<mujoco>{options}<worldbody>{bodies}</worldbody></mujoco>")
    data = mujoco.MjData(model)

    def step(count: int) -> None:
        for _ in range(count):
            data.mocap_pos[:, 2] = tool_height(data.time)
            mujoco.mj_step(model, data, substeps)
        assert not data.warning.number.any(), "MuJoCo diverged"

    return step, lambda: data.flexvert_xpos.copy()


def mujoco_cloth() -> Peer:
    spacing = CLOTH_SIDE / 31
    return _mujoco(
        f'<geom type="sphere" size="{BALL_RADIUS}" pos="0 0 {-BALL_RADIUS}"/>'
        f'<flexcomp name="sheet" type="grid" dim="2" count="32 32 1" spacing="{spacing} {spacing} {spacing}"'
        f' pos="0 0 0.005" mass="{CLOTH_MASS}" radius="0.0005"><contact selfcollide="none"/>'
        f'<elasticity young="{CLOTH["youngs modulus"]}" poisson="{CLOTH["poissons ratio"]}"'
        f' thickness="{CLOTH["thickness"]}" elastic2d="both" damping="1e-4"/></flexcomp>'
    )


def mujoco_block() -> Peer:
    """Its elasticity is explicit, and needs two sub-steps here, as ours does."""
    return _mujoco(
        '<geom type="plane" size="0 0 1"/>'
        f'<body mocap="true" pos="0 0 {tool_height(0)}"><geom size="{TOOL_RADIUS}"/></body>'
        f'<flexcomp name="block" type="grid" dim="3" count="21 5 5" spacing=".005 .005 .005" pos="0 0 0.0102"'
        f' mass="{DENSITY * np.prod(BLOCK)}" radius="0.0001"><contact selfcollide="none"/>'
        f'<elasticity young="{MODULUS}" poisson="{RATIO}" damping="1e-4"/></flexcomp>',
        substeps=2,
    )
