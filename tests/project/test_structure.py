"""The rules of docs/architecture.md that the linters cannot hold."""

import ast
import graphlib
import re

import grimp

from adf import ROOT

FOLDERS = ("ambf_sim", "python_client", "extensions", "blender_addon", "modelling")
SOURCES = {path.relative_to(ROOT): path.read_text() for each in FOLDERS for path in (ROOT / each).rglob("*.py")}
SOURCES = {path: text for path, text in SOURCES.items() if "build" not in path.parts}
BULLETS_OWN = re.compile(r"pybullet|SLOWDOWN|RATE|FORCE|JOINT_ERP|flywheel")


def words_in(text):
    """The names in its code."""
    nodes = list(ast.walk(ast.parse(text)))
    return {vars(node).get(key) for node in nodes for key in ("id", "attr", "name", "module")} - {None}


def test_no_files_import_each_other_in_a_circle_even_for_types():
    graph = grimp.build_graph("ambf_sim", "ambf_client", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) > 300


def test_few_places_reach_into_private_members_and_each_says_why():
    exceptions = [line for text in SOURCES.values() for line in text.splitlines() if re.search("noqa.*SLF", line)]
    assert len(exceptions) <= 25
    assert [line for line in exceptions if not re.search(r"  # noqa: [\w, ]*SLF001 - \S+ \S+", line)] == []


def test_only_the_bullet_solver_names_pybullet_its_clock_or_its_flywheels():
    def names(folder):
        files = (text for path, text in SOURCES.items() if path.parts[0] == "ambf_sim" and folder(path))
        return {word for text in files for word in words_in(text) if BULLETS_OWN.fullmatch(word)}

    assert {"pybullet", "SLOWDOWN", "flywheel"} <= names(lambda path: "bullet" in path.parts)
    assert names(lambda path: "bullet" not in path.parts) <= {"FORCE"}  # AMBF's command type has that name too


def test_nothing_on_either_side_of_the_socket_uses_pickle_or_base64():
    sides = {"python_client", "runtime", "render", "viewer", "ros", "recording", "state"}
    near = {path: text for path, text in SOURCES.items() if sides.intersection(path.parts)}
    assert len(near) > 100
    assert [path for path, text in near.items() if {"pickle", "base64"} & words_in(text)] == []


def test_the_files_that_the_design_pages_name_exist():
    text = "".join((ROOT / "docs" / name).read_text() for name in ("architecture.md", "solvers.md"))
    named = set(re.findall(r"`(\w+(?:/\w+)+(?:\.py)?|\w+\.py)`", text))
    files = *SOURCES, *(each.relative_to(ROOT) for each in ROOT.glob("tests/*/*.py"))
    paths = [f"/{path.as_posix()}/" for path in files]
    assert len(named) > 30
    assert [name for name in named if not any(f"/{name}/" in path for path in paths)] == []
