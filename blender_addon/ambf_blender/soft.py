"""What only soft bodies have: anchors, a vertex group of fixed nodes, and a thread's path."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import Any

from ambf_sim.description.adf.fields import Value
from ambf_sim.errors import AmbfError, quote
from ambf_sim.poses import moved

from . import frames, shapes
from .keys import Keys, drop, get, put, read
from .mesh_export import column, final_mesh
from .models import Directory
from .storage import Object, note, notes_of, pieces_of

FIXED_GROUP = "Fixed nodes"


def simulated_part(body: Object) -> Object:
    return next(iter(pieces_of(body, "collision_mesh")), body)


def _anchors(keys: Keys) -> list[Any]:
    return list(get(keys, "anchors") or ())


def shaped_anchors(keys: Keys) -> list[Any]:
    return [each for each in _anchors(keys) if get(each, "shape")]


def _only_fixes_nodes(anchor: Any) -> bool:
    return get(anchor, "nodes") is not None and len(anchor) == 1


def _integers(value: Value) -> list[int]:
    return [each.integer() for each in value.items()]


def _written_nodes(keys: Keys, count: int) -> list[int]:
    lists = [(keys, "config.fixed nodes"), *((each, "nodes") for each in _anchors(keys) if _only_fixes_nodes(each))]
    nodes = [node for each, key in lists for node in read(each, key, _integers, list[int]())]
    return sorted({node % count for node in nodes if -count <= node < count})


def add_anchors(body: Object, keys: Keys) -> list[Object]:
    shaped = [(order, each) for order, each in enumerate(_anchors(keys)) if get(each, "shape")]
    return [shapes.add_shape(body, "anchor", each, shapes.offset_of(each), order) for order, each in shaped]


def add_fixed_group(body: Object, keys: Keys, file: Path) -> None:
    part = simulated_part(body)
    count = len(part.data.vertices)
    lines = file.read_bytes().splitlines() if file.suffix.lower() == ".obj" else ()
    if lines and count != sum(line.split()[:1] == [b"v"] for line in lines):
        return  # Blender has left out vertices that no face uses, which shifts the numbers
    if not get(keys, "tissue") and (nodes := _written_nodes(keys, count)):
        part.vertex_groups.new(name=FIXED_GROUP).add(nodes, 1.0, "REPLACE")
        note(body, fixed=nodes)


def fixed_vertices(body: Object) -> list[int]:
    part = simulated_part(body)
    if not (group := part.vertex_groups.get(FIXED_GROUP)):
        return []
    with final_mesh(part) as mesh:
        return [v.index for v in mesh.vertices if any(g.group == group.index and g.weight >= 0.5 for g in v.groups)]


def write_anchors(body: Object, keys: Keys, directory: Directory) -> None:
    anchors = [(order, each) for order, each in enumerate(_anchors(keys)) if not get(each, "shape")]
    for piece in pieces_of(body, "anchor"):
        anchor = shapes.shape_keys(piece)
        frames.update_pose(anchor, "offset", piece, body, shapes.offset_of(anchor))
        directory.write(piece, anchor, "parent")
        anchors.append((notes_of(piece)["order"], anchor))
    if anchors or _anchors(keys):
        put(keys, "anchors", [anchor for _, anchor in sorted(anchors, key=lambda pair: pair[0])])


def write_fixed_nodes(body: Object, keys: Keys) -> bool:
    """Returns whether they are new, and so count Blender's vertices instead of a file's."""
    nodes, imported = fixed_vertices(body), notes_of(body).get("fixed", [])
    if nodes and (get(keys, "tissue") or get(keys, "thread")):
        raise AmbfError(
            f"{quote(body.name)} has vertices in the group {quote(FIXED_GROUP)}, but the nodes of tissue and thread "
            "are not its vertices. Delete the group, and add an anchor."
        )
    if nodes == imported and (not nodes or _written_nodes(keys, nodes[-1] + 1)):
        return False
    others = [each for each in _anchors(keys) if not _only_fixes_nodes(each)]
    drop(keys, "config.fixed nodes", "anchors")
    if nodes and get(keys, "cloth"):
        others.append({"nodes": nodes})
    elif nodes:
        put(keys, "config.fixed nodes", nodes)
    if others:
        put(keys, "anchors", others)
    return bool(nodes)


def has_line(keys: Keys) -> bool:
    return bool(get(keys, "thread.length") or get(keys, "thread.path"))


def is_drawn_as_line(body: Object, keys: Keys) -> bool:
    """An imported thread may carry a mesh instead."""
    return get(keys, "thread") is not None and not (notes_of(body).get("source") and has_line(keys))


def write_thread_path(body: Object, keys: Keys, mesh: Any) -> None:
    neighbours = defaultdict(list)
    for first, second in column(mesh.edges, "vertices", 2, "i").tolist():
        neighbours[first].append(second)
        neighbours[second].append(first)
    order = sorted(vertex for vertex, near in neighbours.items() if len(near) == 1)[:1]
    while order and len(onward := [each for each in neighbours[order[-1]] if each not in order[-2:]]) == 1:
        order += onward
    if not order or len(order) != len(neighbours):
        raise AmbfError(f"{quote(body.name)} is a thread, so it must be one open line: a curve, or a chain of edges.")
    points = moved(frames.stretch_of(body), column(mesh.vertices, "co", 3)[order]).round(8)
    drop(keys, "thread.length", "mesh", "collision mesh")
    put(keys, "thread.path", [dict(zip("xyz", map(frames.rounded, point), strict=True)) for point in points])
