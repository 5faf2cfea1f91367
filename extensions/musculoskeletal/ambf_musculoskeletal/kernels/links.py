"""The skeleton's pose, and forces on it as efforts on the free coordinates."""

from __future__ import annotations

import math

from ambf_musculoskeletal.kernels.tables import FIXED, SLIDE, TURN, Efforts, Links, Pose, Speeds, Tables, Values
from ambf_musculoskeletal.kernels.vectors import (
    Vector,
    column,
    cross,
    curve_at,
    dot,
    inner,
    minus,
    origin,
    placed,
    plus,
    scaled,
    store,
    turned,
    vector,
)


@inner
def follow(tables: Tables, free: Values, speeds: Speeds, ahead: float, pose: Pose) -> None:
    """Every coordinate and every link's travel, as they will be in `ahead` seconds."""
    values, travels = pose.values, pose.travels
    for each in tables.coordinates:
        if each.leader >= 0:
            value, slope = curve_at(tables.curves, each.curve, values[each.leader, 0])
            store(values[each.number], (value, slope * values[each.leader, 1], values[each.leader, 2]))
        elif each.root >= 0:
            store(values[each.number], (free[each.root] + ahead * speeds[each.root], 1.0, float(each.root)))
        else:
            store(values[each.number], (each.value, 0.0, -1.0))
    for index in range(len(tables.links)):
        link = tables.links[index]
        if link.motion != FIXED:
            value, slope = curve_at(tables.curves, link.curve, values[link.coordinate, 0])
            store(travels[index], (value, slope * values[link.coordinate, 1], values[link.coordinate, 2]))


@inner
def place_links(tables: Tables, pose: Pose) -> None:
    for index in range(1, len(tables.links)):
        link, travel, frame = tables.links[index], pose.travels[index, 0], pose.frames[index]
        parent, axis, before, after = pose.frames[link.parent], vector(link.axis), link.before, link.after
        angle = travel if link.motion == TURN else 0.0
        cosine, sine = math.cos(angle), math.sin(angle)
        for at in range(4):
            own = column(after, at)
            own = plus(plus(scaled(own, cosine), cross(axis, own), sine), axis, dot(axis, own) * (1 - cosine))
            if at == 3:
                own = placed(parent, placed(before, plus(own, axis, travel if link.motion == SLIDE else 0.0)))
            else:
                own = turned(parent, turned(before, own))
            frame[0, at], frame[1, at], frame[2, at] = own
        store(pose.screws[index, 0], turned(parent, turned(before, axis)))
        store(pose.screws[index, 1], placed(parent, origin(before)))


@inner
def add_wrench(
    links: Links, pose: Pose, link: int, point: Vector, force: Vector, torque: Vector, efforts: Efforts
) -> None:
    screws, travels = pose.screws, pose.travels
    while link > 0:
        motion = links[link].motion
        if motion != FIXED:
            about = force if motion == SLIDE else plus(torque, cross(minus(point, vector(screws[link, 1])), force), 1.0)
            efforts[int(travels[link, 2])] += travels[link, 1] * dot(vector(screws[link, 0]), about)
        link = links[link].parent


@inner
def velocity_of(links: Links, pose: Pose, link: int, point: Vector, speeds: Speeds) -> tuple[Vector, Vector]:
    """Linear and angular."""
    linear = angular = (0.0, 0.0, 0.0)
    while link > 0:
        motion = links[link].motion
        if motion != FIXED:
            axis, rate = vector(pose.screws[link, 0]), pose.travels[link, 1] * speeds[int(pose.travels[link, 2])]
            linear = plus(
                linear, axis if motion == SLIDE else cross(axis, minus(point, vector(pose.screws[link, 1]))), rate
            )
            angular = plus(angular, axis, rate if motion == TURN else 0.0)
        link = links[link].parent
    return linear, angular
