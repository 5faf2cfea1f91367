"""What a load has to tell the user, though it goes ahead."""

from __future__ import annotations

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ambf_sim.description.adf.model import ModelSpec
from ambf_sim.description.layout import Entry, PlacedModel, candidates
from ambf_sim.description.specs.attachments import GhostSpec
from ambf_sim.description.specs.common import Extras
from ambf_sim.errors import Origin, quote, suggestion
from ambf_sim.model.mechanisms import BodyPart, Mechanism

_NOTICEABLE_MISFIT = 0.002  # m
_MOST_INTERSECTIONS = 10  # that one load names


@dataclass(frozen=True)
class Notice:
    """Something to tell the user. Of those with the same topic, a World gives only the first."""

    topic: str
    text: str
    is_warning: bool = True


def intersections(
    depths: Mapping[tuple[BodyPart, BodyPart], float], entries: Mapping[BodyPart, Entry], new: Container[BodyPart]
) -> list[Notice]:
    texts = []
    for pair, depth in list(depths.items())[:_MOST_INTERSECTIONS]:
        other, own = (entries[body] for body in sorted(pair, key=lambda body: (body in new, bool(body.spec.mass))))
        problem = f"{quote(own.name)} starts {depth * 1e3:.3g} mm inside {quote(other.name)}, so they are forced apart."
        texts.append(own.spec.origin.describe(f"{problem} Move one, or give them different 'collision groups'."))
    if len(depths) > len(texts):
        texts[-1] += f" {len(depths) - len(texts)} more pairs start inside each other."
    return [Notice(text, text) for text in texts]


def orphans(placed: PlacedModel, earlier: Sequence[Entry]) -> Iterator[str]:
    keys = {entry.key: entry for entry in (*earlier, *placed.entries)}
    for parent in (entry.spec.parent for entry in placed.entries if isinstance(entry.spec, GhostSpec)):
        if parent and not candidates(parent.text, keys):
            problem = f"nothing is called {quote(parent.text)}, so this ghost stands in the world until that is loaded."
            yield parent.origin.describe(problem + suggestion(parent.text, keys))


def misfits(mechanisms: Sequence[Mechanism]) -> Iterator[str]:
    for mechanism in mechanisms:
        for loop in mechanism.plan.loops:
            if loop.misfit > _NOTICEABLE_MISFIT:
                problem = (
                    f"its loop misses closing by {loop.misfit * 1e3:.1f} mm. Check the pivots and limits around it."
                )
                yield mechanism.joints[loop.edge].spec.origin.describe(problem)


def native_code(extras: Extras, origin: Origin) -> Iterator[Notice]:
    if extras.has_shaders:
        yield Notice(
            "shaders", origin.describe("custom GLSL shaders cannot be loaded, so the plain materials are drawn.")
        )


def unsupported(model: ModelSpec) -> Iterator[Notice]:
    yield from native_code(model.extras, Origin(model.path))
    for spec in model.objects:
        yield from native_code(spec.extras, spec.origin)
