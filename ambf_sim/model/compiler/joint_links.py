"""A joint as a chain of links with one motion each."""

from __future__ import annotations

from ambf_sim.model.compiler.closures import Relief
from ambf_sim.model.compiler.link_frames import displacement
from ambf_sim.model.compiler.plan import Edge, Link
from ambf_sim.poses import IDENTITY, invert, vector


def joint_links(edge: Edge, number: int, holder: Link, relief: Relief | None = None) -> list[Link]:
    """The links from the body on `holder`, through the joint, to its other body."""
    is_reversed = holder.body != edge.parent
    near, far = (edge.in_child, edge.in_parent) if is_reversed else (edge.in_parent, edge.in_child)
    sign = -1.0 if is_reversed else 1.0
    links: list[Link] = []
    pending = holder.body_frame @ near

    def add(link: Link) -> None:
        nonlocal pending
        link.parent, link.origin, link.edge, link.is_reversed = (
            (links[-1] if links else holder),
            pending,
            number,
            is_reversed,
        )
        links.append(link)
        pending = IDENTITY

    def add_slack(side: int) -> None:
        for slack in relief.slack if relief and relief.side == side else ():
            add(Link(None, IDENTITY, slack.motion, IDENTITY, slack.axis, -slack.play, slack.play))

    add_slack(0)
    for index, freedom in list(enumerate(edge.freedoms))[:: int(sign)]:
        axis = vector(sign * IDENTITY[freedom.index, :3])
        if freedom.is_locked:
            pending = pending @ displacement(freedom.motion, axis, freedom.low)
        else:
            add(Link(None, IDENTITY, freedom.motion, IDENTITY, axis, freedom.low, freedom.high, freedom=index))
    add_slack(1)
    if (
        not links or links[-1].motion == "ball"
    ):  # Bullet turns a ball in its link's inertial axes, so it carries no body
        add(Link(None, IDENTITY, "fixed", IDENTITY))
    links[-1].body = edge.parent if is_reversed else edge.child
    links[-1].body_frame = pending @ invert(far)
    return links
