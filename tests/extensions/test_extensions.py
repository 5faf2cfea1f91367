"""The packages in extensions/ stand on the public interface alone."""

import ast
import importlib
import re

import pytest

from adf import ROOT
from ambf_sim import World
from ambf_sim.extend import CustomActuator, CustomSensor, register

PUBLIC = ("ambf_sim", "ambf_sim.extend", "ambf_sim.kinematics", "ambf_sim.learning", "ambf_client")
PACKAGES = sorted(path.parent for path in ROOT.glob("extensions/*/ambf_*/__init__.py"))


def inherited_names(model_file):
    """Of the bases, with what an instance is given."""
    register("bare actuator", Bare)
    with World() as world:
        world.load(model_file({"post": {}}, actuators={"bare": {"type": "bare actuator", "parent": "post"}}))
        return {*dir(world["bare"]), *dir(CustomSensor)}


class Bare(CustomActuator):
    pass


@pytest.mark.parametrize("package", PACKAGES, ids=lambda path: path.name)
def test_a_package_uses_only_public_names(package, model_file):
    public = {name: set(importlib.import_module(name).__all__) for name in PUBLIC}
    nodes = [node for file in package.rglob("*.py") for node in ast.walk(ast.parse(file.read_text()))]
    foreign = rf"(?!{package.name})ambf_"
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and re.match(foreign, node.module)]
    assert imports and all({name.name for name in node.names} <= public.get(node.module, set()) for node in imports)
    assert not [node for node in nodes if isinstance(node, ast.Import) and "ambf" in ast.unparse(node)]

    private = [node for node in nodes if isinstance(node, ast.Attribute) and re.match("_[a-z]", node.attr)]
    own = {node.attr for node in private if isinstance(node.ctx, ast.Store)} | {"_asdict", "_make", "_replace"}
    own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    assert sorted({node.attr for node in private} - (own - inherited_names(model_file))) == []
