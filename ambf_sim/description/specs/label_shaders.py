"""What a camera's `preprocessing shaders` compute. They are not run, but followed with names in place of values."""

from __future__ import annotations

import ast
import keyword
import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

__all__ = ["Labels", "UnknownShader", "labels_of"]

Symbols = tuple[str, ...]  # a name for each component of a vector. Empty for a value that is not followed


class Labels(NamedTuple):
    """Each surface is drawn flat, in this colour of its material times `gain`."""

    color: Literal["diffuse", "ambient"]
    gain: float


class UnknownShader(Exception):
    """The text says what the shader does that a label shader does not."""


def _vector(name: str, last: str = "") -> Symbols:
    return f"{name} 0", f"{name} 1", f"{name} 2", last or f"{name} 3"


_ONE, _OPACITY = "1.0", "opacity"
_VERTEX, _IN_VIEW, _IN_CLIP = _vector("vertex", _ONE), _vector("view"), _vector("clip")
_MODEL_VIEW, _PROJECTION, _BOTH = ("model view",), ("projection",), ("model view projection",)
_PRODUCTS: dict[tuple[Symbols, Symbols], Symbols] = {
    (_MODEL_VIEW, _VERTEX): _IN_VIEW,
    (_PROJECTION, _IN_VIEW): _IN_CLIP,
    (_PROJECTION, _MODEL_VIEW): _BOTH,
    (_BOTH, _VERTEX): _IN_CLIP,
}
# Every light of AMBF's has a diffuse strength of 0.7 and an ambient one of 0.4, and labs' scripts match the products.
_COLORS = {
    f"gl_{side}{source}": labels
    for side in ("Front", "Back")
    for source, labels in (
        ("LightProduct[0].diffuse", Labels("diffuse", 0.7)),
        ("LightProduct[0].ambient", Labels("ambient", 0.4)),
        ("Material.diffuse", Labels("diffuse", 1.0)),
        ("Material.ambient", Labels("ambient", 1.0)),
    )
}
_UNIFORMS = {name: _vector(str(labels), _OPACITY) for name, labels in _COLORS.items()}
_VERTEX_INPUTS = {
    "gl_Vertex": _VERTEX,
    "aPosition": _VERTEX[:3],
    "gl_ModelViewMatrix": _MODEL_VIEW,
    "gl_ProjectionMatrix": _PROJECTION,
    "gl_ModelViewProjectionMatrix": _BOTH,
    "ftransform()": _IN_CLIP,
}

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_HARMLESS = re.compile(r"(?m)^\s*#\s*(?:version|extension|pragma).*|#ifdef\s+GL_ES\s+precision[^;]*;\s*#endif")
_FUNCTION = re.compile(r"\w+\s+(\w+)\s*\([^(){};]*\)\s*\{")
_CONTROL = re.compile(r"#\s*\w+|\b(?:if|for|while|do|switch|discard|return)\b")
_TYPE = re.compile(r"^(?:(?:const|highp|mediump|lowp) )*(?:float|int|bool|[ib]?vec[234]|mat[234]) ")
_KEYWORD = re.compile(rf"\b(?:{'|'.join(keyword.kwlist)})\b")
_SWIZZLE = re.compile("[xyzw]{1,4}|[rgba]{1,4}|[stpq]{1,4}")


def _indices(node: ast.expr) -> list[int]:
    """Of the components that `.rgb` or `[0]` picks from a vector."""
    if isinstance(node, ast.Attribute) and _SWIZZLE.fullmatch(node.attr):
        return ["xyzwrgbastpq".index(letter) % 4 for letter in node.attr]
    if isinstance(node, ast.Subscript) and ast.unparse(node.slice) in ("0", "1", "2", "3"):
        return [int(ast.unparse(node.slice))]
    return []


def _value(node: ast.expr, known: Mapping[str, Symbols]) -> Symbols:
    if ast.unparse(node) in known:
        return known[ast.unparse(node)]
    match node:
        case ast.Constant(1):
            return (_ONE,)
        case ast.Attribute(whole) | ast.Subscript(whole):
            parts, indices = _value(whole, known), _indices(node)
            return tuple(parts[index] for index in indices) if max(indices, default=0) < len(parts) else ()
        case ast.BinOp(left, ast.Mult(), right):
            return _PRODUCTS.get((_value(left, known), _value(right, known)), ())
        case ast.Call(ast.Name("vec2" | "vec3" | "vec4" as kind), arguments):
            values, size = [_value(each, known) for each in arguments], int(kind[-1])
            parts = sum(values, ()) if all(values) else ()
            return parts * size if len(parts) == 1 else parts[:size]
    return ()


def _assign(target: ast.expr, value: Symbols, known: dict[str, Symbols]) -> None:
    if isinstance(target, ast.Name) or ast.unparse(target) == "gl_FragData[0]":
        known["gl_FragColor" if isinstance(target, ast.Subscript) else ast.unparse(target)] = value
    elif isinstance(target, ast.Attribute | ast.Subscript):
        whole, indices = _value(target.value, known), _indices(target)
        changed = dict(enumerate(whole)) | dict(zip(indices, (*value, "", "", "", ""), strict=False))
        parts = tuple(changed.get(index, "") for index in range(max(changed, default=-1) + 1))
        _assign(target.value, parts if indices else (), known)


def _follow(statement: str, known: dict[str, Symbols]) -> None:
    """GLSL's expressions are near enough to Python's for its parser."""
    plain = _KEYWORD.sub(r"\g<0>_", re.sub(r"\b(\d+\.?\d*)[fF]\b", r"\1", statement))
    is_declaration = bool(_TYPE.match(plain))
    try:
        (parsed,) = ast.parse(f"declare({_TYPE.sub('', plain)})" if is_declaration else plain).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        parsed = ast.Pass()
    match parsed:
        case ast.Expr(ast.Call(keywords=variables)) if is_declaration:
            for variable in variables:
                known[variable.arg or ""] = _value(variable.value, known)
        case ast.Assign([target], value):
            _assign(target, _value(value, known), known)
        case ast.AugAssign(target):
            _assign(target, (), known)
        case _:
            raise UnknownShader(f"it has the statement {statement[:60]!r}")


def _functions(source: str) -> tuple[str, dict[str, str]]:
    """What lies outside the functions, and the body of each."""
    outside, bodies = "", {}
    while start := _FUNCTION.search(source):
        depth, end = 1, len(source)
        for brace in re.compile("[{}]").finditer(source, start.end()):
            if not (depth := depth + (1 if brace[0] == "{" else -1)):
                end = brace.start()
                break
        outside += source[: start.start()]
        bodies[start[1]], source = source[start.end() : end], source[end + 1 :]
    return outside + source, bodies


def _run(source: str, inputs: Mapping[str, Symbols]) -> tuple[dict[str, Symbols], list[str]]:
    """Each variable at the end, and the names of those that it passes on."""
    outside, functions = _functions(_HARMLESS.sub("", _COMMENT.sub(" ", source)))
    if "main" not in functions:
        raise UnknownShader("it has no function 'main'")
    main = re.sub(r"\breturn\s*;\s*$", "", functions["main"])
    if found := _CONTROL.search(outside + main):
        raise UnknownShader(f"it uses {found[0]!r}")
    if called := next((name for name in functions if re.search(rf"\b{name}\s*\(", main)), None):
        raise UnknownShader(f"it calls its own function {called!r}")
    known = {**_UNIFORMS, **inputs}
    declarations, statements = ([" ".join(each.split()) for each in text.split(";")] for text in (outside, main))
    for statement in (*filter(_TYPE.match, declarations), *filter(None, statements)):
        _follow(statement, known)
    return known, [each.split()[-1] for each in declarations if re.search(r"\b(?:varying|out) ", each)]


def labels_of(vertex: str, fragment: str) -> Labels:
    """From the two shaders' sources. Raises `UnknownShader`."""
    known, passed = _run(vertex, _VERTEX_INPUTS)
    if known.get("gl_Position") != _IN_CLIP:
        raise UnknownShader("it does not leave the vertices where they are")
    varyings = {name: known.get(name, ()) for name in passed} | {"gl_Color": known.get("gl_FrontColor", ())}
    known, passed = _run(fragment, varyings)
    if "gl_FragDepth" in known:
        raise UnknownShader("it changes the depth")
    color = next((known[name] for name in ("gl_FragColor", *passed) if name in known.keys() - varyings), ())
    for labels in _COLORS.values():
        if color in (_vector(str(labels), _ONE), _vector(str(labels), _OPACITY)):
            return labels
    raise UnknownShader("its colour is not just the material's diffuse or ambient one")
