"""A loaded world as a MuJoCo model: its masses, primitive shapes, collision rules, one-axis joints and servos."""

import mujoco
import numpy as np

from ambf_sim import World
from ambf_sim.description.specs.shapes import Primitive
from ambf_sim.model.collision_filters import collision_filters
from ambf_sim.model.mechanisms import BodyPart, JointPart
from ambf_sim.poses import Pose, invert, rotation_of, transform
from ambf_sim.scene.bodies.joint import Joint

_FULL_EFFORT_ERROR = 0.002  # rad or m: MuJoCo has no rigid velocity motor, so a stiff spring stands in


def _placed(frame: np.ndarray) -> dict[str, object]:
    position, (x, y, z, w) = Pose.of(frame)
    return {"pos": position, "quat": (w, x, y, z)}


def _add_shape(body: mujoco.MjsBody, shape: Primitive) -> mujoco.MjsGeom:
    frame = shape.offset.matrix @ transform(np.roll(np.eye(3), shape.axis + 1, axis=0))
    if shape.kind == "plane" and (shape.normal[2] != 1 or shape.distance):
        raise ValueError("only the plane z = 0 is translated")
    sizes = {
        "box": np.divide(shape.size, 2),
        "sphere": (shape.radius, 0, 0),
        "cylinder": (shape.radius, shape.height / 2, 0),
        "capsule": (shape.radius, shape.height / 2 - shape.radius, 0),
        "plane": (0, 0, 1),
    }
    kind = getattr(mujoco.mjtGeom, f"mjGEOM_{shape.kind.upper()}")
    return body.add_geom(type=kind, size=sizes[shape.kind], **_placed(frame))


def _add_body(parent: mujoco.MjsBody, name: str, part: BodyPart, frame: np.ndarray) -> mujoco.MjsBody:
    body = parent.add_body(name=name, **_placed(frame))
    if part.spec.mass:
        body.explicitinertial, body.mass, body.inertia = True, part.spec.mass, part.moments
        body.ipos, body.iquat = _placed(part.frame).values()
    for shape in part.spec.collision if isinstance(part.spec.collision, tuple) else ():
        _add_shape(body, shape).friction[0] = part.spec.friction
    return body


def _anchor(part: JointPart) -> np.ndarray:
    """The joint's frame in its child."""
    return part.child.frame @ part.frames[1]


def _add_joint(spec: mujoco.MjSpec, child: mujoco.MjsBody, joint: Joint) -> None:
    (freedom,), anchor = joint.part.spec.freedoms, _anchor(joint.part)
    child.add_joint(
        name=joint.name,
        type=mujoco.mjtJoint.mjJNT_SLIDE if freedom.motion == "slide" else mujoco.mjtJoint.mjJNT_HINGE,
        pos=anchor[:3, 3],
        axis=anchor[:3, freedom.index],
        ref=joint.position,
        range=(freedom.low, freedom.high) if freedom.has_stops else (0, 0),
    )
    if joint.mode == "position" or joint.part.spec.has_brake:
        stiffness, _, damping = gains = joint.part.spec.gains
        if joint.part.spec.output == "velocity":
            stiffness = joint.part.spec.max_effort / _FULL_EFFORT_ERROR
            damping = stiffness * (1 + gains.d) / gains.p
        servo = spec.add_actuator(name=joint.name, target=joint.name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        servo.set_to_position(kp=stiffness, kv=damping)


def _close_loop(spec: mujoco.MjSpec, part: JointPart, bodies: dict[BodyPart, mujoco.MjsBody]) -> None:
    """A shared point is enough for a planar loop."""
    closure = spec.add_equality(type=mujoco.mjtEq.mjEQ_CONNECT, objtype=mujoco.mjtObj.mjOBJ_BODY)
    closure.name1, closure.name2 = bodies[part.child].name, bodies[part.parent].name
    closure.data[:3] = _anchor(part)[:3, 3]
    closure.solref, closure.solimp[:2] = (2 * spec.option.timestep, 1), 0.9999  # by default, a PSM sags by 2 cm


def _filter_collisions(spec: mujoco.MjSpec, bodies: dict[BodyPart, mujoco.MjsBody], joints: list[JointPart]) -> None:
    filters = collision_filters(list(bodies), joints)
    for part, bit_and_mask in filters.bits_and_masks.items():
        for geom in bodies[part].geoms:
            geom.contype, geom.conaffinity = bit_and_mask
    for first, second in filters.excluded:
        spec.add_exclude(bodyname1=bodies[first].name, bodyname2=bodies[second].name)


def translate(world: World) -> tuple[mujoco.MjModel, mujoco.MjData]:
    """In the world's present pose, with its present targets. Bodies, joints and servos keep their names."""
    spec = mujoco.MjSpec()
    spec.compiler.degree, spec.compiler.balanceinertia = False, True
    spec.option.timestep, spec.option.gravity = world.timestep, world.gravity
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    names = {body.part: name for name, body in world.bodies.items()}
    frames = {body.part: transform(rotation_of(body.quaternion), body.position) for body in world.bodies.values()}
    carriers = {joint.part.child: joint for joint in reversed(list(world.joints.values()))}
    bodies: dict[BodyPart, mujoco.MjsBody] = {}

    def add(part: BodyPart) -> mujoco.MjsBody:
        if part in bodies:
            return bodies[part]
        if joint := carriers.get(part):
            parent = joint.part.parent
            bodies[part] = _add_body(add(parent), names[part], part, invert(frames[parent]) @ frames[part])
            if joint.part.spec.freedoms:
                _add_joint(spec, bodies[part], joint)
        else:
            bodies[part] = _add_body(spec.worldbody, names[part], part, frames[part])
            if part.spec.mass:
                bodies[part].add_freejoint()
        return bodies[part]

    for part in names:
        add(part)
    for joint in world.joints.values():
        if joint is not carriers[joint.part.child]:
            _close_loop(spec, joint.part, bodies)
    _filter_collisions(spec, bodies, [joint.part for joint in world.joints.values()])
    spec.memory = 1 << 30
    model = spec.compile()
    data = mujoco.MjData(model)
    for servo in spec.actuators:
        joint = world.joints[servo.name]
        data.actuator(servo.name).ctrl = joint.commanded_value if joint.mode == "position" else joint.position
    return model, data
