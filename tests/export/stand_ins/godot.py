"""Runs the `talweg_godot.gd` of an export against a stand-in for Terrain3D 1.0, with its bounds and its 32-bit arithmetic.

Usage: godot.py FOLDER imports|refuses
"""

import json
import math
import re
import struct
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple
from unittest.mock import MagicMock

FOLDER = Path(sys.argv[1])
REGION_MAP_SIZE = 32
OLD_LAND = {(0, 0): "old", (-3, 2): "old"}


def single(number: float) -> float:
    return struct.unpack("f", struct.pack("f", number))[0]


class Vector3(NamedTuple):
    x: float
    y: float
    z: float

    def __add__(self, other: Any) -> Any:
        return Vector3(*(single(a + b) for a, b in zip(self, other)))

    def maxf(self, least: float) -> Any:
        return Vector3(*(max(part, least) for part in self))

    def __truediv__(self, other: Any) -> Any:
        return Vector3(*(a / b for a, b in zip(self, other)))

    def __mul__(self, factor: Any) -> Any:
        return Vector3(*(single(part * factor) for part in self))


class Dictionary(dict[Any, Any]):
    def is_empty(self) -> bool:
        return not self


class Array(list[Any]):
    def is_empty(self) -> bool:
        return not self

    def size(self) -> int:
        return len(self)


class Text(str):
    def begins_with(self, start: str) -> bool:
        return self.startswith(start)

    def path_join(self, name: str) -> str:
        return f"{self}/{name}"

    def get_file(self) -> str:
        return Path(self).name


def as_godots(value: Any) -> Any:
    if isinstance(value, list):
        return Array(map(as_godots, value))
    if isinstance(value, dict):
        return Dictionary({key: as_godots(item) for key, item in value.items()})
    return Text(value) if isinstance(value, str) else value


def load_image(path: str) -> Any:
    """It has the size of its tile's PNG."""
    if not Path(path).exists():
        return None
    picture = Path(re.sub(r"(height|control)(\w*)\.exr$", r"albedo\2.png", path))
    return MagicMock(size=struct.unpack(">II", picture.read_bytes()[16:24]), tile=picture.stem.removeprefix("albedo"))


def region_map_index(location: tuple[int, int]) -> int:
    return 0 if all(-REGION_MAP_SIZE / 2 <= part < REGION_MAP_SIZE / 2 for part in location) else -1


class Terrain:
    """The node and its data in one. A region is the tile, column and row that it was cut from."""

    def __init__(self) -> None:
        self.data = self
        self.material = MagicMock()
        self.textures: dict[int, Any] = {}
        self.assets = SimpleNamespace(
            get_texture_count=self.textures.__len__, get_texture=self.textures.get, set_texture=self.textures.setdefault
        )
        self.vertex_spacing = 3.0
        self.region_size = 512
        self.regions: dict[tuple[int, int], Any] = dict(OLD_LAND)
        self.saved = dict(OLD_LAND)

    def get_regions_active(self) -> list[tuple[int, int]]:
        return list(self.regions)

    def remove_region(self, region: tuple[int, int], _update: bool) -> None:
        del self.regions[region]

    def save_directory(self, _directory: str) -> None:
        self.saved = dict(self.regions)

    def change_region_size(self, size: int) -> None:
        assert size in (64, 128, 256, 512, 1024, 2048), size
        self.region_size = size

    def import_images(self, images: list[Any], position: Vector3, _offset: float, _scale: float) -> None:
        spacing = single(self.vertex_spacing)
        start = [single(part / spacing) for part in (position.x, position.z)]
        most = self.region_size * REGION_MAP_SIZE / 2
        if any(abs(first) > most or single(first + samples) > most for first, samples in zip(start, images[0].size)):
            return

        def region_of(sample: float) -> int:
            return math.floor(single(single(single(sample) * spacing) / (spacing * self.region_size)))

        for column in range(0, images[0].size[0], self.region_size):
            for row in range(0, images[0].size[1], self.region_size):
                self.regions[region_of(start[0] + column), region_of(start[1] + row)] = (images[0].tile, column, row)


def as_python(script: str) -> str:
    """Enough of GDScript for this script, which is Python but for its declarations."""
    of_type = r": (?:[A-Z][\w\[\]]*|int|float)"
    rules = [
        (r"(?m)^(@tool|extends .*|var \w+: \w+)$", ""),
        (r"(?m)^(\s*)(?:var|const) (\w+)(?: :=|: [\w\[\]]+ =)", r"\1\2 ="),
        (r"(?m)^(\s*for \w+)" + of_type, r"\1"),
        (r"(?m)^func ", "def "),
        (r"(?m)^(def _run.*)$", r"\1\n\tglobal _folder, _scene"),
        (r" as [A-Z]\w+", ""),
        (r"\{\}", "Dictionary()"),
        (r'" % \[(.*?)\]', r'" % (\1)'),
        (r"(return|=) \[\]", r"\1 Array()"),
    ]
    for pattern, replacement in rules:
        script = re.sub(pattern, replacement, script)
    return "from __future__ import annotations\n" + script


def run(terrain: Terrain, nodes: dict[str, Any], errors: list[str]) -> None:
    script = (FOLDER / "talweg_godot.gd").read_text()
    names: dict[str, Any] = {name: MagicMock() for name in re.findall(r"\b[A-Z]\w+", script)}
    names.update(null=None, true=True, false=False, ceili=math.ceil, maxf=max, mini=min, push_error=errors.append)
    names.update(
        Vector3=Vector3, Vector2i=lambda x, y: (x, y), Dictionary=Dictionary, Array=Array, get_script=MagicMock()
    )
    names["get_script"]().resource_path.get_base_dir.return_value = Text(FOLDER)
    setattr(Vector3, "ONE", Vector3(1.0, 1.0, 1.0))
    names["JSON"].parse_string = lambda text: as_godots(json.loads(text))
    names["FileAccess"].get_file_as_string = lambda path: Path(path).read_text()
    names["ProjectSettings"].globalize_path = str
    names["Image"].load_from_file = load_image
    names["Terrain3DRegion"] = SimpleNamespace(TYPE_HEIGHT=0, TYPE_CONTROL=1)
    names["Terrain3DData"] = SimpleNamespace(REGION_MAP_SIZE=REGION_MAP_SIZE, get_region_map_index=region_map_index)
    exec(as_python(script), names)
    names["_child"] = lambda _parent, name, _kind: terrain if name == "Terrain" else nodes.setdefault(name, MagicMock())
    for helper in ("_water", "_packed", "_import_setting"):
        names[helper] = MagicMock()
    names["_run"]()


def main() -> None:
    terrain = Terrain()
    nodes: dict[str, Any] = {}
    errors: list[str] = []
    run(terrain, nodes, errors)
    if sys.argv[2] == "refuses":
        assert errors and not nodes and terrain.regions == terrain.saved == OLD_LAND, errors
        return

    record = json.loads((FOLDER / "import.json").read_text())
    size = terrain.region_size
    assert not errors and terrain.vertex_spacing == record["import"]["Vertex Spacing"], errors
    first = round(nodes["Level"].position.x / terrain.vertex_spacing / size)
    assert first == 0 or max(record["width"], record["height"]) > size * REGION_MAP_SIZE / 2
    assert [asset.uv_scale for asset in terrain.textures.values()] == [0.25]
    expected = {}
    for tile in record["placement"]["tiles"]:
        columns, rows = load_image(f"{FOLDER}/albedo{tile['suffix']}.png").size
        assert tile["column"] % size == tile["row"] % size == 0, tile
        for column in range(0, columns, size):
            for row in range(0, rows, size):
                location = (first + (tile["column"] + column) // size, first + (tile["row"] + row) // size)
                expected[location] = (tile["suffix"], column, row)
    assert terrain.saved == expected, (terrain.saved, expected)


main()
