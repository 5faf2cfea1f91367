"""The shape of the scene graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from ambf_sim.errors import NameLookupError, listing, quote, suggestion
from ambf_sim.scene import checks
from ambf_sim.scene.bodies.mounted import Posed
from ambf_sim.scene.objects import Physical, Roster, SceneObject


class Tree:
    """It holds until the world's contents next change. None is the root."""

    def __init__(self, roster: Roster) -> None:
        bodies = {entry: roster.by_entry[parent] for entry, parent in roster.contents.parents.items()}
        placed = [each for each in roster.named.values() if isinstance(each, Physical | Posed)]
        self.parents = {
            each: each.parent_object if isinstance(each, Posed) else bodies.get(each.scene_entry) for each in placed
        }
        self.children: defaultdict[SceneObject | None, dict[str, SceneObject]] = defaultdict(dict)
        self.names: dict[SceneObject, str] = {}
        for each, parent in self.parents.items():
            siblings, namespace = self.children[parent], parent.name.rpartition("/")[0] + "/" if parent else ""
            name = wanted = checks.dotted(each.name if namespace == "/" else each.name.removeprefix(namespace))
            while name in siblings:
                name = f"{wanted}~{len(siblings)}" if name == wanted else f"{name}~"
            siblings[name], self.names[each] = each, name

    def below(self, top: SceneObject | None) -> Iterator[SceneObject]:
        """Each comes before its children."""
        waiting = list(reversed(self.children[top].values()))
        while waiting:
            yield (each := waiting.pop())
            waiting += reversed(self.children[each].values())

    def path(self, each: SceneObject | None) -> str:
        names = []
        while each is not None:
            names.append(self.names[each])
            each = self.parents[each]  # type: ignore[index]
        return "/" + "/".join(reversed(names))

    def find(self, path: str) -> SceneObject | None:
        found = None
        for name in filter(None, path.split("/")):
            if name not in (known := self.children[found]):
                problem = f"{self.path(found)} has no child {quote(name)}.{suggestion(name, known)}"
                raise NameLookupError(f"{problem} It has {listing(known, name)}.")
            found = known[name]
        return found
