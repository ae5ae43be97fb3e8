"""Build eroded terrain from Talweg scenes.

>>> scene = talweg.open("hills")
>>> scene.set("ground.seed", 7)
>>> height = scene.field("height", resolution=513)

Every call frees the GIL, and Ctrl+C stops it. A scene's calls run one at a time, whichever threads make them.
"""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native

__all__ = ["Error", "Scene", "new", "open"]

_COPY = np.dtype([("position", np.float32, 3), ("up", np.float32, 3), ("height", np.float32), ("turn", np.float32)])
_NOTEBOOK_PIXELS = (800, 450)
_MOST_SAMPLES_A_SIDE = 16_385


class Error(Exception):
    """A fault in a scene, in one of its files, or in what was asked of it.

    `file` is where it lies. `line` and `column` count from 1, and are None if it has no one place.
    """

    def __init__(self, message: str, file: Path, line: int | None, column: int | None) -> None:
        # Pickling passes these back to this method, as when a worker process raises the error.
        super().__init__(message, file, line, column)
        self.file = file
        self.line = line
        self.column = column

    def __str__(self) -> str:
        return str(self.args[0])


def _as_text(value: Any) -> str:
    """A value as a scene file spells it."""
    if isinstance(value, (np.generic, np.ndarray)):
        value = value.tolist()
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, (list, tuple)):
        return f"[{', '.join(map(_as_text, value))}]"
    if isinstance(value, (bool, int, float, str)):
        return json.dumps(value, ensure_ascii=False)
    raise TypeError(f"a setting is a number, a bool, text or a sequence of those, and not {type(value).__name__}")


def _as_pair(resolution: int | tuple[int, int] | None) -> tuple[int, int] | None:
    return (resolution, resolution) if isinstance(resolution, (int, np.integer)) else resolution


class Scene:
    """A scene, as `open` and `new` give it. Changes stay in memory until `save`.

    Its shaders and other files are read again at each call, and only what has changed is built again.
    """

    def __init__(self, native: _native.Scene) -> None:
        self._native = native
        self._time_secs = 0.0

    @property
    def entities(self) -> list[str]:
        """The entities' names, in the order of the stack."""
        return self._native.entities()

    def get(self, path: str) -> Any:
        """The value of a setting or a shader's parameter, such as "ground.seed"."""
        return self._native.get(path)

    def set(self, path: str, value: Any) -> None:
        """Changes a setting or a shader's parameter, as `--set` does.

        A `file`, such as a heightmap's, also takes a 2D array, north row first. `save` writes that beside the scene.
        """
        if not (isinstance(value, np.ndarray) and path.endswith(".file")):
            return self._native.set(path, _as_text(value))
        if value.ndim != 2 or not all(2 <= side <= _MOST_SAMPLES_A_SIDE for side in value.shape):
            raise ValueError(f"{path}: expected 2 to {_MOST_SAMPLES_A_SIDE} rows and columns, found {value.shape}")
        floats = np.ma.filled(value.astype(np.float32, casting="same_kind"), np.nan)
        self._native.set_array(path, floats.tobytes(), value.shape[1], value.shape[0])

    def add(self, name: str, component: str, /, **settings: Any) -> None:
        """Adds an entity with one component, where the editor would put it. If a setting is refused, nothing is added."""
        self._native.add(name, component)
        try:
            # A shader comes first, since it may declare the other settings.
            for key in sorted(settings, key=lambda key: key != "shader"):
                self.set(f"{name}.{key}", settings[key])
        except BaseException:
            self._native.remove(name)
            raise

    def remove(self, name: str) -> None:
        """Removes an entity."""
        self._native.remove(name)

    def save(self, path: str | os.PathLike[str] | None = None) -> None:
        """Saves the scene with its comments, merged with what has changed in its file since it was opened.

        With a `path` that has no scene yet, it is saved there with copies of its files, and stays there.
        """
        self._native.save(path)

    @property
    def time(self) -> float:
        """The seconds that `step` has run for. Fields, scatter, pictures and exports are of this moment."""
        return self._time_secs

    def step(self, seconds: float) -> None:
        """Runs water, solvers, agents and systems on. A negative number goes back."""
        if not math.isfinite(seconds):
            raise ValueError(f"expected a number of seconds, found {seconds}")
        self._native.run_to(self._time_secs + seconds)
        self._time_secs += seconds

    def field(
        self,
        name: str = "height",
        *,
        resolution: int | tuple[int, int] | None = None,
        window: tuple[float, float, float] | None = None,
    ) -> NDArray[np.float32]:
        """A field or a mask, north row first, with the bytes that `talweg export` writes to a `.r32`.

        `resolution` is the samples a side, or the columns and rows. `window` is the x and z of its middle, and its side,
        in metres.
        """
        floats, columns = self._native.field(name, _as_pair(resolution), window)
        return np.frombuffer(floats, np.float32).reshape(-1, columns)

    def scatter(
        self, *, resolution: int | tuple[int, int] | None = None, window: tuple[float, float, float] | None = None
    ) -> dict[str, NDArray[np.void]]:
        """The copies of each scatter, plant and model, by the names that `scatter.json` gives them.

        A copy has a `position` and an `up` (x east, y up, z south), a `height`, and a `turn` in degrees anticlockwise.
        """
        return {name: np.frombuffer(poses, _COPY) for name, poses in self._native.scatter(_as_pair(resolution), window)}

    def render(self, *, size: tuple[int, int] = (1280, 720)) -> NDArray[np.uint8]:
        """The camera's picture, as rows of sRGB pixels from the top. `size` is the width and the height."""
        pixels = np.frombuffer(self._native.render(size), np.uint8).reshape(size[1], size[0], 4)
        return np.ascontiguousarray(pixels[..., :3])

    def export(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        engine: str | None = None,
        maps: str | Iterable[str] = (),
        resolution: int | tuple[int, int] | None = None,
        window: tuple[float, float, float] | None = None,
        tiles: int | None = None,
    ) -> str:
        """Does what `talweg export` does, and returns what that prints. `engine` is its `--for`.

        With no `path`, the scene's own `export` says what to write.
        """
        names = [maps] if isinstance(maps, str) else list(maps)
        return self._native.export(path, engine, names, _as_pair(resolution), window, tiles)

    def _repr_png_(self) -> bytes:
        return self._native.png(_NOTEBOOK_PIXELS)


def open(path: str | os.PathLike[str], *, memory: int | None = None) -> Scene:
    """Opens a scene's folder, or its `.ron` file. `memory` is a cap in bytes, as `--memory` is."""
    return Scene(_native.Scene(path, None, memory))


def new(folder: str | os.PathLike[str], template: str = "blank", *, memory: int | None = None) -> Scene:
    """Writes a template into a folder, as `talweg new` does, and opens it. No file is replaced."""
    return Scene(_native.Scene(folder, template, memory))
