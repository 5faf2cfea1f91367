"""An imported body's centre of mass and inertia after its mesh is changed in Blender. trimesh works out the truth."""

import numpy as np
import pytest
import trimesh
from scipy.spatial.transform import Rotation

from adf import body, xyz
from ambf_sim.description.adf.model import read_model

MASS = 2.0


def moments_of(mesh):
    return mesh.center_mass, mesh.moment_inertia * MASS / mesh.volume


@pytest.fixture
def wedge(blender, model_file, tmp_path):
    """Blender, with a lopsided body whose keys are true."""
    mesh = trimesh.convex.convex_hull(np.random.default_rng(1).random((20, 3)) * (0.1, 0.2, 0.4))
    mesh.export(tmp_path / "wedge.stl")
    centre, tensor = moments_of(mesh)
    moments, axes = np.linalg.eigh(tensor)
    angles = Rotation.from_matrix(axes * np.linalg.det(axes)).as_euler("xyz")
    offset = {"position": xyz(centre), "orientation": xyz(angles, "rpy")}
    blender.load(model_file({"wedge": body(MASS, mesh="wedge.stl", inertia=moments, inertial_offset=offset)}))
    blender("select('wedge')")
    return blender


@pytest.mark.parametrize(
    "change",
    [
        "part('wedge').scale = (2, 2, 2)",
        "part('wedge').scale = (-1, 3, 0.5)",
        "part('wedge').scale, part('wedge').rotation_euler = (1, 2, 3), (0.3, 1, 0); bpy.ops.object.transform_apply()",
        "bpy.ops.object.origin_set(type='ORIGIN_GEOMETRY')",
    ],
    ids=["scaled", "stretched and mirrored", "applied", "new origin"],
)
def test_they_follow_an_affine_change(wedge, out, change):
    wedge(change)
    assert not [each for each in wedge.export(out) if "keeps its" in each]
    (spec,) = read_model(out).objects
    centre, tensor = moments_of(trimesh.load_mesh(spec.appearance.geometry.path).convex_hull)
    axes = spec.inertial_offset.matrix[:3, :3]
    assert spec.inertial_offset.position == pytest.approx(centre, abs=1e-5)
    assert axes * spec.inertia @ axes.T == pytest.approx(tensor, abs=1e-4 * tensor.max())


def test_what_the_user_has_set_stays_and_another_edit_is_named(wedge, out):
    wedge("part('wedge').scale = (2, 2, 2); ambf.set_key(key='inertia', value='{ix: 1, iy: 1, iz: 1}')")
    wedge.export(out)
    assert read_model(out).objects[0].inertia == (1, 1, 1)
    wedge("part('wedge').data.vertices[3].co.x += 0.002")
    assert "'wedge' was edited, but keeps its 'inertial offset'. Check under Part." in wedge.export(out, overwrite=True)
