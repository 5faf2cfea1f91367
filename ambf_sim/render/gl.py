"""OpenGL's objects, with lifetimes. Everything here needs a current 3.3 core context."""

from __future__ import annotations

import ctypes
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from OpenGL import GL

from ambf_sim.errors import AmbfError

_SHADERS = Path(__file__).with_name("shaders")
_ANISOTROPY = 0x84FE
_READINGS: dict[Any, tuple[Any, ...]] = {
    GL.GL_RGBA8: (4, np.uint8, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE),
    GL.GL_RG32F: (2, np.float32, GL.GL_RG, GL.GL_FLOAT),
    GL.GL_RGBA32F: (4, np.float32, GL.GL_RGBA, GL.GL_FLOAT),
}
_unused: deque[tuple[Callable[..., Any], int]] = deque()


def _owned(owner: object, create: Callable[[int], Any], delete: Callable[..., Any]) -> int:
    """The collector may run with no context current, so deleting waits for `delete_unused`."""
    name = int(create(1))
    weakref.finalize(owner, _unused.append, (delete, name))
    return name


def delete_unused() -> None:
    while _unused:
        delete, name = _unused.popleft()
        delete(1, [name])


def is_software() -> bool:
    return any(word in GL.glGetString(GL.GL_RENDERER).lower() for word in (b"llvmpipe", b"softpipe", b"software"))


class Program:
    """`common.glsl` and the file of each word of `name`, compiled once with VERTEX defined and once without."""

    def __init__(self, name: str, **defines: int) -> None:
        self._program = GL.glCreateProgram()
        header = "#version 330 core\n" + "".join(f"#define {key} {int(value)}\n" for key, value in defines.items())
        source = "".join((_SHADERS / f"{part}.glsl").read_text() for part in ("common", *name.split()))
        for stage, extra in ((GL.GL_VERTEX_SHADER, "#define VERTEX\n"), (GL.GL_FRAGMENT_SHADER, "")):
            shader = GL.glCreateShader(stage)
            GL.glShaderSource(shader, header + extra + source)
            GL.glCompileShader(shader)
            if not GL.glGetShaderiv(shader, GL.GL_COMPILE_STATUS):
                raise AmbfError(f"the graphics driver refuses the {name} shader: {GL.glGetShaderInfoLog(shader)!r}")
            GL.glAttachShader(self._program, shader)
            GL.glDeleteShader(shader)
        GL.glLinkProgram(self._program)
        if not GL.glGetProgramiv(self._program, GL.GL_LINK_STATUS):
            raise AmbfError(f"the graphics driver refuses the {name} shader: {GL.glGetProgramInfoLog(self._program)!r}")
        self._uniforms = {}
        for index in range(GL.glGetProgramiv(self._program, GL.GL_ACTIVE_UNIFORMS)):
            uniform, count, kind = GL.glGetActiveUniform(self._program, index)
            text = bytes(uniform).partition(b"\0")[0].decode().removesuffix("[0]")
            self._uniforms[text] = GL.glGetUniformLocation(self._program, text), int(count), int(kind)

    def use(self) -> None:
        GL.glUseProgram(self._program)

    def set(self, **values: Any) -> None:
        """Uniforms that the shader does not use are skipped."""
        for name, value in values.items():
            if name in self._uniforms:
                location, count, kind = self._uniforms[name]
                if kind == GL.GL_FLOAT_MAT4:
                    GL.glUniformMatrix4fv(location, count, True, np.ascontiguousarray(value, np.float32))
                elif kind in _VECTORS:
                    _VECTORS[kind](location, count, np.ascontiguousarray(value, np.float32))
                else:
                    GL.glUniform1i(location, value)


_VECTORS = {GL.GL_FLOAT: GL.glUniform1fv, GL.GL_FLOAT_VEC3: GL.glUniform3fv, GL.GL_FLOAT_VEC4: GL.glUniform4fv}


class Vertices:
    """Rows of float32, split into attributes of the given widths."""

    def __init__(self, rows: NDArray[Any], widths: Sequence[int], indices: NDArray[np.uint32] | None = None) -> None:
        self._array = _owned(self, GL.glGenVertexArrays, GL.glDeleteVertexArrays)
        self._count, self._is_indexed = len(rows if indices is None else indices), indices is not None
        GL.glBindVertexArray(self._array)
        buffers = [(GL.GL_ARRAY_BUFFER, np.ascontiguousarray(rows, np.float32)), (GL.GL_ELEMENT_ARRAY_BUFFER, indices)]
        for target, data in buffers:
            if data is not None:
                GL.glBindBuffer(target, _owned(self, GL.glGenBuffers, GL.glDeleteBuffers))
                GL.glBufferData(target, data.nbytes, data, GL.GL_STATIC_DRAW)
        for place, width in enumerate(widths):
            GL.glEnableVertexAttribArray(place)
            start = ctypes.c_void_p(4 * sum(widths[:place]))
            GL.glVertexAttribPointer(place, width, GL.GL_FLOAT, False, 4 * sum(widths), start)

    def draw(self, mode: Any = GL.GL_TRIANGLES) -> None:
        GL.glBindVertexArray(self._array)
        if self._is_indexed:
            GL.glDrawElements(mode, self._count, GL.GL_UNSIGNED_INT, None)
        else:
            GL.glDrawArrays(mode, 0, self._count)


class Texture:
    def __init__(self, target: Any, wrap: Any = GL.GL_CLAMP_TO_EDGE, minify: Any = GL.GL_LINEAR) -> None:
        self._target = target
        self.name = _owned(self, GL.glGenTextures, GL.glDeleteTextures)
        self.bind(0)
        for axis in (GL.GL_TEXTURE_WRAP_S, GL.GL_TEXTURE_WRAP_T, GL.GL_TEXTURE_WRAP_R):
            GL.glTexParameteri(target, axis, wrap)
        GL.glTexParameteri(target, GL.GL_TEXTURE_MIN_FILTER, minify)

    def bind(self, unit: int) -> None:
        GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
        GL.glBindTexture(self._target, self.name)


def _upload(target: Any, pixels: NDArray[np.uint8]) -> None:
    height, width, data = *pixels.shape[:2], np.ascontiguousarray(pixels)
    GL.glTexImage2D(target, 0, GL.GL_RGBA8, width, height, 0, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE, data)


def palette_texture(pixels: NDArray[np.uint8]) -> Texture:
    texture = Texture(GL.GL_TEXTURE_2D, GL.GL_CLAMP_TO_EDGE, GL.GL_LINEAR)
    _upload(GL.GL_TEXTURE_2D, pixels)
    return texture


def float_texture(values: NDArray[Any]) -> Texture:
    """Of four numbers for each pixel, with the first row first."""
    texture, data = Texture(GL.GL_TEXTURE_2D, minify=GL.GL_NEAREST), np.ascontiguousarray(values, np.float32)
    height, width, _ = values.shape
    GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, GL.GL_RGBA32F, width, height, 0, GL.GL_RGBA, GL.GL_FLOAT, data)
    return texture


def picture_texture(pixels: NDArray[np.uint8]) -> Texture:
    is_slow = is_software()
    texture = Texture(
        GL.GL_TEXTURE_2D, GL.GL_REPEAT, GL.GL_LINEAR_MIPMAP_NEAREST if is_slow else GL.GL_LINEAR_MIPMAP_LINEAR
    )
    _upload(GL.GL_TEXTURE_2D, pixels[::-1])
    GL.glGenerateMipmap(GL.GL_TEXTURE_2D)
    if not is_slow:
        GL.glTexParameterf(GL.GL_TEXTURE_2D, _ANISOTROPY, 8.0)
        GL.glGetError()  # an extension in 3.3
    return texture


def cube_texture(faces: Sequence[NDArray[np.uint8]]) -> Texture:
    texture = Texture(GL.GL_TEXTURE_CUBE_MAP)
    for index, face in enumerate(faces):
        _upload(GL.GL_TEXTURE_CUBE_MAP_POSITIVE_X + index, face)
    return texture


def voxel_texture(voxels: NDArray[np.uint8]) -> Texture:
    """Of a byte for each."""
    texture = Texture(GL.GL_TEXTURE_3D)
    GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)
    depth, height, width = voxels.shape
    GL.glTexImage3D(GL.GL_TEXTURE_3D, 0, GL.GL_R8, width, height, depth, 0, GL.GL_RED, GL.GL_UNSIGNED_BYTE, voxels)
    return texture


def replace_voxels(texture: Texture, corner: Sequence[int], voxels: NDArray[np.uint8]) -> None:
    """`corner` is z, y and x."""
    texture.bind(0)
    GL.glPixelStorei(GL.GL_UNPACK_ALIGNMENT, 1)
    (z, y, x), (depth, height, width), data = corner, voxels.shape, np.ascontiguousarray(voxels)
    GL.glTexSubImage3D(GL.GL_TEXTURE_3D, 0, x, y, z, width, height, depth, GL.GL_RED, GL.GL_UNSIGNED_BYTE, data)


class Target:
    """Something to draw into. Without a `layout` it is a shadow map; with `samples` it can only be resolved."""

    def __init__(self, size: tuple[int, int], layout: Any = None, samples: int = 0) -> None:
        self.size, self._layout = size, layout
        self._pixels: NDArray[Any] | None = None
        self._buffer = _owned(self, GL.glGenFramebuffers, GL.glDeleteFramebuffers)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._buffer)
        self.texture = Texture(GL.GL_TEXTURE_2D)
        if layout is None:
            self._attach_texture(GL.GL_DEPTH_ATTACHMENT, GL.GL_DEPTH_COMPONENT32F, GL.GL_DEPTH_COMPONENT)
            GL.glTexParameteri(GL.GL_TEXTURE_2D, GL.GL_TEXTURE_COMPARE_MODE, GL.GL_COMPARE_REF_TO_TEXTURE)
            GL.glDrawBuffer(GL.GL_NONE)
            GL.glReadBuffer(GL.GL_NONE)
        else:
            self._attach_storage(GL.GL_DEPTH_ATTACHMENT, GL.GL_DEPTH_COMPONENT32F, samples)
            if samples:
                self._attach_storage(GL.GL_COLOR_ATTACHMENT0, layout, samples)
            else:
                self._attach_texture(GL.GL_COLOR_ATTACHMENT0, layout, GL.GL_RGBA)
        if GL.glCheckFramebufferStatus(GL.GL_FRAMEBUFFER) != GL.GL_FRAMEBUFFER_COMPLETE:
            raise AmbfError(
                f"the graphics driver cannot make a picture of {size[0]} x {size[1]}. Ask for a smaller one."
            )

    def _attach_texture(self, attachment: Any, layout: Any, channels: Any) -> None:
        GL.glTexImage2D(GL.GL_TEXTURE_2D, 0, layout, *self.size, 0, channels, GL.GL_FLOAT, None)
        GL.glFramebufferTexture2D(GL.GL_FRAMEBUFFER, attachment, GL.GL_TEXTURE_2D, self.texture.name, 0)

    def _attach_storage(self, attachment: Any, layout: Any, samples: int) -> None:
        storage = _owned(self, GL.glGenRenderbuffers, GL.glDeleteRenderbuffers)
        GL.glBindRenderbuffer(GL.GL_RENDERBUFFER, storage)
        GL.glRenderbufferStorageMultisample(GL.GL_RENDERBUFFER, samples, layout, *self.size)
        GL.glFramebufferRenderbuffer(GL.GL_FRAMEBUFFER, attachment, GL.GL_RENDERBUFFER, storage)

    def bind(self) -> None:
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, self._buffer)
        GL.glViewport(0, 0, *self.size)

    def begin(self, background: Sequence[float] = (0, 0, 0, 0)) -> None:
        self.bind()
        GL.glDepthMask(True)
        GL.glClearBufferfv(GL.GL_COLOR, 0, np.array(background, np.float32))
        GL.glClear(GL.GL_DEPTH_BUFFER_BIT)

    def resolve_into(self, other: Target) -> None:
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self._buffer)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, other._buffer)
        GL.glBlitFramebuffer(0, 0, *self.size, 0, 0, *other.size, GL.GL_COLOR_BUFFER_BIT, GL.GL_LINEAR)

    def copy_depths_into(self, other: Target, corners: tuple[int, int, int, int]) -> None:
        """Between two corners, in pixels."""
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self._buffer)
        GL.glBindFramebuffer(GL.GL_DRAW_FRAMEBUFFER, other._buffer)
        GL.glBlitFramebuffer(*corners, *corners, GL.GL_DEPTH_BUFFER_BIT, GL.GL_NEAREST)

    def read(self) -> NDArray[Any]:
        """Top row first. The array is used again, as new memory is slow to touch."""
        channels, kind, components, encoding = _READINGS[self._layout]
        if self._pixels is None:
            self._pixels = np.empty((*self.size[::-1], channels), kind)
        GL.glBindFramebuffer(GL.GL_READ_FRAMEBUFFER, self._buffer)
        GL.glReadPixels(0, 0, *self.size, components, encoding, self._pixels)
        return self._pixels[::-1]
