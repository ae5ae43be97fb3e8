"""Runs the `talweg_unreal.py` of an export of 505 by 505 samples against a stand-in for Unreal's editor.

Usage: unreal_editor.py FOLDER
"""

import json
import math
import runpy
import struct
import sys
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest.mock import MagicMock

FOLDER = Path(sys.argv[1])
QUADS = 126
OPERATIONS: dict[str, Callable[..., list[float]]] = {
    "Multiply": lambda a, b: [part * b[0] for part in a],
    "Add": lambda a, b: [part + b[0] for part in a],
    "Frac": lambda a: [part % 1.0 for part in a],
    "Floor": lambda a: [math.floor(part) for part in a],
    "AppendVector": lambda a, b: a + b,
}


def single(number: float) -> float:
    return struct.unpack("f", struct.pack("f", number))[0]


class Expression:
    def __init__(self) -> None:
        self.inputs: dict[str, Any] = {}
        self.properties: dict[str, Any] = {}

    @classmethod
    def static_class(cls) -> type:
        return cls

    def set_editor_property(self, name: str, value: Any) -> None:
        self.properties[name] = value

    def value(self, texel: float) -> list[float]:
        if type(self).__name__ == "TextureSample":
            return [single(texel)]
        operands = [self.inputs[pin].value(texel) for pin in sorted(self.inputs)]
        operands += [[single(self.properties["const_b"])]] if "const_b" in self.properties else []
        return [single(part) for part in OPERATIONS[type(self).__name__](*operands)]


class Piece:
    """Moving it moves nothing else, as when a script moves an actor."""

    def __init__(self, landscape: Any = None, column: int = 0, row: int = 0) -> None:
        self.landscape = landscape
        self.corner = (column, row)
        self.location = self.scale = None
        self.is_dirty = False

    @classmethod
    def static_class(cls) -> type:
        return cls

    def get_actor_label(self) -> str:
        return "Talweg landscape" if isinstance(self, Landscape) else "Proxy"

    def modify(self) -> None:
        self.is_dirty = True

    def set_actor_location(self, location: Any, _sweep: bool, _teleport: bool) -> None:
        self.location = location

    def set_actor_scale3d(self, scale: Any) -> None:
        self.scale = scale


class Proxy(Piece):
    def get_landscape_actor(self) -> Any:
        return self.landscape

    def get_components_by_class(self, _kind: Any) -> list[Any]:
        column, row = self.corner
        places = [SimpleNamespace(x=x, y=y) for x in (QUADS, 0) for y in (QUADS, 0)]
        return [
            SimpleNamespace(section_base_x=column + at.x, section_base_y=row + at.y, relative_location=at)
            for at in places
        ]


class Landscape(Piece):
    has_edit_layers = False
    heights: Any = None
    weights: Any = None
    material: Any = None

    def get_editor_property(self, _name: str) -> Any:
        return self.material

    def set_editor_property(self, _name: str, material: Any) -> None:
        self.material = material

    def get_components_by_class(self, _kind: Any) -> list[Any]:
        return []

    def landscape_import_heightmap_from_render_target(self, target: Any, import_height_from_rg_channel: bool) -> bool:
        assert import_height_from_rg_channel
        self.heights = None if self.has_edit_layers else target.emissive
        return not self.has_edit_layers

    def landscape_import_weightmap_from_render_target(self, target: Any, _name: Any) -> bool:
        self.weights = target.emissive
        return True


def run(landscape: Landscape, proxies: list[Proxy], is_in_level: bool = True) -> Any:
    """Only the first proxy is loaded at the start. Returns the module that the script was given."""
    unreal = MagicMock(Landscape=Landscape, LandscapeStreamingProxy=Proxy, Vector=lambda *parts: parts)
    for name in [*OPERATIONS, "TextureSample"]:
        setattr(unreal, f"MaterialExpression{name}", type(name, (Expression,), {}))
    editing = unreal.MaterialEditingLibrary
    editing.create_material_expression = lambda _material, kind: kind() if isinstance(kind, type) else Expression()
    editing.connect_material_expressions = lambda source, _output, user, pin: user.inputs.update({pin: source})
    editing.connect_material_property = lambda source, *_: setattr(editing, "emissive", source)
    unreal.RenderingLibrary.create_render_target2d = lambda *_: SimpleNamespace(emissive=editing.emissive)

    loaded: list[Piece] = [landscape, proxies[0]] if is_in_level else []
    datasmith = unreal.DatasmithSceneElement.construct_datasmith_scene_from_file.return_value
    datasmith.import_scene = lambda _folder: loaded.extend([landscape, proxies[0]])
    descriptions = [SimpleNamespace(guid=proxy, native_class=Proxy) for proxy in proxies[1:]]
    unreal.WorldPartitionBlueprintLibrary = SimpleNamespace(
        get_actor_descs=lambda: descriptions, load_actors=loaded.extend
    )
    unreal.get_editor_subsystem().get_all_level_actors = lambda: loaded
    unreal.get_editor_subsystem().get_selected_level_actors = lambda: [landscape] if is_in_level else []
    sys.modules["unreal"] = unreal
    runpy.run_path(str(FOLDER / "talweg_unreal.py"), run_name="__main__")
    return unreal


def proxies_of(landscape: Landscape, count: int) -> list[Proxy]:
    return [Proxy(landscape, 2 * QUADS * x, 2 * QUADS * y) for x in range(count) for y in range(count)]


def check_places_and_levels() -> None:
    landscape = Landscape()
    proxies = proxies_of(landscape, 2)
    strangers = proxies_of(Landscape(), 1)
    assert not run(landscape, proxies + strangers).EditorDialog.show_message.called
    dialog = json.loads((FOLDER / "import.json").read_text())["import"]
    for piece in [landscape, *proxies]:
        expected = (
            [-5000.0 + 10000.0 * sample / 504 for sample in piece.corner] + dialog["Location"][2:] + dialog["Scale"]
        )
        assert piece.is_dirty and all(abs(a - b) < 0.01 for a, b in zip(piece.location + piece.scale, expected))
    assert strangers[0].location is None

    # Versions of Unreal turn a float into a byte in these ways.
    for level in range(65536):
        high, low = landscape.heights.value(level / 65535)
        assert round(high * 255) << 8 | round(low * 255) == int(high * 255.999) << 8 | int(low * 255.999) == level
    for level in range(256):
        (weight,) = landscape.weights.value(level / 255)
        assert int(single(weight * 255)) == round(weight * 255) == level


def check_edit_layers() -> None:
    landscape = Landscape()
    landscape.has_edit_layers = True
    unreal = run(landscape, proxies_of(landscape, 2))
    assert "Edit Layers" in unreal.EditorDialog.show_message.call_args.args[1] and landscape.location is not None


def check_empty_level_and_own_material() -> None:
    landscape = Landscape()
    run(landscape, proxies_of(landscape, 2), is_in_level=False)
    assert landscape.location is not None and landscape.material is not None
    landscape.material = own = SimpleNamespace(get_path_name=lambda: "/Game/Mine/Ground")
    run(landscape, proxies_of(landscape, 2))
    assert landscape.material is own


def check_another_size() -> None:
    landscape = Landscape()
    try:
        run(landscape, proxies_of(landscape, 3))
    except RuntimeError as refusal:
        assert "757 by 757" in str(refusal) and landscape.location is None and landscape.heights is None
    else:
        raise AssertionError("a landscape of another size was taken")


check_places_and_levels()
check_edit_layers()
check_empty_level_and_own_material()
check_another_size()
