"""Imports a folder that `talweg export --for blender` has written, and again whenever that changes.

A scatter is drawn with the mesh whose name it gives, such as `spruce`. Until the file has one, a stand-in is made; edit or
replace that, and it is kept.
"""

import json
import math
from pathlib import Path
from typing import Any

import bmesh
import bpy
from bpy_extras.io_utils import ImportHelper
from mathutils import Matrix, Vector

bl_info = {
    "name": "Talweg",
    "description": "Import a Talweg export, and follow its changes",
    "blender": (4, 2, 0),
    "location": "File > Import > Talweg",
    "category": "Import-Export",
}

POLL_SECONDS = 1.0
RECORD_KEY = "talweg_record"
VERSION_KEY = "talweg_version"


def read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def version_of(record: Any) -> str:
    return json.dumps([record["checksums"], record["import"]], sort_keys=True)


def material(name: str, colour: tuple[float, float, float], roughness: float) -> Any:
    if name not in bpy.data.materials:
        made = bpy.data.materials.new(name)
        made.use_nodes = True
        made.diffuse_color = (*colour, 1.0)
        shader = next(node for node in made.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
        shader.inputs["Base Color"].default_value = (*colour, 1.0)
        shader.inputs["Roughness"].default_value = roughness
    return bpy.data.materials[name]


def add_quads(collection: Any, name: str, corners: list[Any]) -> Any:
    mesh = bpy.data.meshes.new(f"talweg {name}")
    mesh.from_pydata(corners, [], [range(first, first + 4) for first in range(0, len(corners), 4)])
    added = bpy.data.objects.new(name, mesh)
    collection.objects.link(added)
    return added


def model(name: str) -> Any:
    if name not in bpy.data.meshes:
        shape, is_stone = bmesh.new(), name in ("rock", "boulder")
        raised = Matrix.Translation((0.0, 0.0, 0.5))
        if name in ("conifer", "spruce", "pine"):
            bmesh.ops.create_cone(shape, cap_ends=True, segments=7, radius1=0.2, radius2=0.0, depth=1.0, matrix=raised)
        else:
            bmesh.ops.create_icosphere(shape, subdivisions=1, radius=0.5, matrix=raised)
        mesh = bpy.data.meshes.new(name)
        shape.to_mesh(mesh)
        shape.free()
        mesh.materials.append(material(name, (0.2, 0.19, 0.17) if is_stone else (0.04, 0.09, 0.03), 0.9))
    bpy.data.meshes[name].use_fake_user = True
    return bpy.data.meshes[name]


def add_scatter(collection: Any, scatter: Any) -> None:
    """Each copy is a square, whose place, turn and side Blender gives to an instance of the model."""
    mesh = model(Path(scatter["mesh"]).stem)
    model_height = max((vertex.co.z for vertex in mesh.vertices), default=1.0) or 1.0
    corners = []
    for copy in scatter["copies"]:
        lean = Vector((0.0, 0.0, 1.0)).rotation_difference(Vector(copy.get("up", (0.0, 0.0, 1.0)))).to_matrix()
        turn = lean @ Matrix.Rotation(math.radians(copy["turn"]), 3, "Z")
        foot, half = Vector(copy["position"]), copy["height"] / model_height / 2.0
        corners += [foot + turn @ Vector((x, y, 0.0)) * half for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    squares = add_quads(collection, scatter["name"], corners)
    squares.instance_type, squares.use_instance_faces_scale = "FACES", True
    squares.show_instancer_for_render = squares.show_instancer_for_viewport = False
    instanced = bpy.data.objects.new(f"{scatter['name']} model", mesh)
    instanced.parent = squares
    collection.objects.link(instanced)


def add_land(collection: Any, path: Path) -> None:
    kinds = (bpy.data.objects, bpy.data.materials, bpy.data.images)
    before = {block for kind in kinds for block in kind}
    bpy.ops.import_scene.gltf(filepath=str(path))
    for block in {block for kind in kinds for block in kind} - before:
        block[RECORD_KEY] = collection[RECORD_KEY]
        if isinstance(block, bpy.types.Object):
            for other in block.users_collection:
                other.objects.unlink(block)
            collection.objects.link(block)


def fill(collection: Any) -> None:
    """Replaces what the last import made. What the user has added to the collection stays."""
    path = Path(collection[RECORD_KEY])
    record = read(path)
    water = read(path.with_name("water.json"))["surfaces"]
    scatters = read(path.with_name("scatter.json"))["scatters"] if "scatter.json" in record["files"] else []
    kinds = (bpy.data.objects, bpy.data.materials, bpy.data.images)
    old = [block for kind in kinds for block in kind if block.get(RECORD_KEY) == str(path)]
    meshes = {block.data for block in old if isinstance(block, bpy.types.Object) and block.data}
    bpy.data.batch_remove(old)
    bpy.data.batch_remove([mesh for mesh in meshes if mesh.users == 0])

    users_own = set(collection.objects)
    for tile in record["placement"]["tiles"]:
        add_land(collection, path.with_name(f"terrain{tile['suffix']}.glb"))
    for surface in water:
        numbers = surface["corners"]
        added = add_quads(collection, surface["name"], [numbers[at : at + 3] for at in range(0, len(numbers), 3)])
        added.data.materials.append(material("talweg water", (0.01, 0.07, 0.11), 0.08))
    for scatter in scatters:
        if scatter["copies"]:
            add_scatter(collection, scatter)
    for added in set(collection.objects) - users_own:
        added[RECORD_KEY] = str(path)
    collection[VERSION_KEY] = version_of(record)


def reload_changed() -> float:
    for collection in [own for own in bpy.data.collections if RECORD_KEY in own and bpy.context.mode == "OBJECT"]:
        try:
            if version_of(read(Path(collection[RECORD_KEY]))) != collection.get(VERSION_KEY):
                fill(collection)
        except FileNotFoundError:
            # An export takes its record away until all its files are in place.
            pass
        except (OSError, ValueError, KeyError, RuntimeError) as error:
            print(f"Talweg: cannot reload {collection[RECORD_KEY]}: {error}")
    return POLL_SECONDS


class ImportTalweg(bpy.types.Operator, ImportHelper):
    """Choose any file in the folder of a Talweg export"""

    bl_idname = "import_scene.talweg"
    bl_label = "Import Talweg"
    bl_options = {"UNDO"}
    filename_ext = ""

    def execute(self, context: Any) -> set[str]:
        chosen = Path(self.filepath).resolve()
        path = (chosen if chosen.is_dir() else chosen.parent) / "import.json"
        if not path.is_file() or read(path).get("engine") != "blender":
            self.report({"ERROR"}, f"{path.parent} is not a folder that `talweg export --for blender` has written")
            return {"CANCELLED"}
        collection = next((own for own in bpy.data.collections if own.get(RECORD_KEY) == str(path)), None)
        if collection is None:
            collection = bpy.data.collections.new(path.parent.name)
            collection[RECORD_KEY] = str(path)
            context.scene.collection.children.link(collection)
        fill(collection)
        for area in context.screen.areas if context.screen else []:
            if area.type == "VIEW_3D":
                view = area.spaces.active
                view.clip_end = max(view.clip_end, read(path)["import"]["View, Clip End"])
        return {"FINISHED"}


def draw_menu_item(menu: Any, _context: Any) -> None:
    menu.layout.operator(ImportTalweg.bl_idname, text="Talweg")


def register() -> None:
    bpy.utils.register_class(ImportTalweg)
    bpy.types.TOPBAR_MT_file_import.append(draw_menu_item)
    bpy.app.timers.register(reload_changed, persistent=True)


def unregister() -> None:
    bpy.app.timers.unregister(reload_changed)
    bpy.types.TOPBAR_MT_file_import.remove(draw_menu_item)
    bpy.utils.unregister_class(ImportTalweg)
