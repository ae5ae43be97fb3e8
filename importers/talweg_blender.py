"""Imports a folder that `talweg export --for blender` has written, and again whenever that changes.

A scatter is drawn with the exported model, unless the file has a mesh of the name that the scatter gives, such as `spruce`.
"""

import json
import math
import re
from pathlib import Path
from typing import Any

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
PART_KEY = "talweg_part"
# Fog is given by the distance at which it hides half of what is behind it.
HALF_OPTICAL_DEPTH = math.log(2.0)
HORIZON_COLOUR = (0.34, 0.38, 0.45, 1.0)
ZENITH_COLOUR = (0.07, 0.13, 0.27, 1.0)


def read(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def version_of(record: Any) -> str:
    return json.dumps([record["checksums"], record["import"]], sort_keys=True)


def data_blocks() -> set[Any]:
    data = bpy.data
    kinds = (data.objects, data.meshes, data.curves, data.lights, data.cameras, data.materials, data.images)
    return {block for kind in kinds for block in kind}


def node_of(tree: Any, kind: str) -> Any:
    return next((node for node in tree.nodes if node.type == kind), None)


def add_node(tree: Any, kind: str, *inputs: Any, **settings: Any) -> Any:
    """Each of `inputs` is another node's output, or a constant."""
    node = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in settings.items():
        setattr(node, name, value)
    for socket, source in zip(node.inputs, inputs):
        if isinstance(source, bpy.types.NodeSocket):
            tree.links.new(source, socket)
        else:
            socket.default_value = source
    return node


def new_material(name: str) -> Any:
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    return material


def new_sky(strength: float) -> Any:
    world = bpy.data.worlds.new("talweg sky")
    world.use_nodes = True
    tree = world.node_tree
    direction = add_node(tree, "SeparateXYZ", add_node(tree, "TexCoord").outputs["Generated"])
    gradient = add_node(tree, "ValToRGB", direction.outputs["Z"])
    low, high = gradient.color_ramp.elements
    low.color = HORIZON_COLOUR
    high.color = ZENITH_COLOUR
    high.position = 0.25
    background = node_of(tree, "BACKGROUND")
    background.inputs["Strength"].default_value = strength
    tree.links.new(gradient.outputs["Color"], background.inputs["Color"])
    return world


def quads(name: str, corners: list[Any]) -> Any:
    mesh = bpy.data.meshes.new(f"talweg {name}")
    mesh.from_pydata(corners, [], [range(first, first + 4) for first in range(0, len(corners), 4)])
    return mesh


def looking_along(forward: Any, up: Any, position: Any) -> Any:
    """Lights and cameras look along their -z."""
    back = -Vector(forward)
    right = Vector(up).cross(back).normalized()
    return Matrix.LocRotScale(Vector(position), Matrix((right, back.cross(right), back)).transposed(), None)


class Import:
    """One pass over a folder. Objects are kept from the last pass, so that the user's modifiers and children stay on them."""

    def __init__(self, collection: Any) -> None:
        self.collection = collection
        self.path = Path(collection[RECORD_KEY])
        self.record = read(self.path)
        self.level = self.read("level.json")
        self.unused_objects = {own for own in bpy.data.objects if own.get(RECORD_KEY) == str(self.path)}
        self.models: dict[str, Any] = {}

    def read(self, name: str) -> Any:
        return read(self.path.with_name(name))

    def listed(self, stem: str, key: str) -> Any:
        return self.read(f"{stem}.json")[key] if f"{stem}.json" in self.record["files"] else []

    def run(self) -> None:
        before = data_blocks()
        try:
            for tile in self.record["placement"]["tiles"]:
                self.add_land(tile["suffix"])
            self.add_water()
            self.add_roads_and_rivers()
            for scatter in self.listed("scatter", "scatters"):
                if scatter["copies"]:
                    self.add_scatter(scatter)
            self.add_sites()
            self.add_light()
            self.add_camera()
        finally:
            for block in data_blocks() - before:
                block[RECORD_KEY] = str(self.path)
        bpy.data.batch_remove(self.unused_objects)
        # Meshes hold materials, and those hold images.
        for _ in range(3):
            bpy.data.batch_remove([own for own in data_blocks() if RECORD_KEY in own and own.users == 0])
        self.collection[VERSION_KEY] = version_of(self.record)

    def place(self, kind: str, name: str, data: Any) -> Any:
        part = f"{kind} {name}"
        placed = next((own for own in self.unused_objects if own.get(PART_KEY) == part), None)
        if placed is None:
            placed = bpy.data.objects.new(name, data)
            placed[PART_KEY] = part
            self.collection.objects.link(placed)
        elif data is not None:
            placed.data = data
        self.unused_objects.discard(placed)
        return placed

    def meshes_in(self, file: str) -> dict[str, Any]:
        """Each mesh of a glTF file by its name there."""
        before = set(bpy.data.objects)
        bpy.ops.import_scene.gltf(filepath=str(self.path.with_name(file)))
        objects = sorted(set(bpy.data.objects) - before, key=lambda own: own.name)
        meshes = {}
        for imported in objects:
            if imported.type == "MESH":
                imported.data.transform(imported.matrix_world)
                # Blender numbers a name that is taken.
                meshes[re.sub(r"\.\d{3,}$", "", imported.name)] = imported.data
        bpy.data.batch_remove(objects)
        return meshes

    def image(self, file: str, is_colour: bool) -> Any:
        image = bpy.data.images.load(str(self.path.with_name(file)))
        image.colorspace_settings.name = "sRGB" if is_colour else "Non-Color"
        image.alpha_mode = "CHANNEL_PACKED"
        return image

    def add_land(self, suffix: str) -> None:
        for name, mesh in self.meshes_in(f"terrain{suffix}.glb").items():
            self.place("land", name + suffix, mesh)
            if name == "terrain" and self.level["layers"]:
                self.add_layers(mesh.materials[0].node_tree, suffix)

    def add_layers(self, tree: Any, suffix: str) -> None:
        """The land keeps its own colour, and each layer's textures add what is finer than the grid."""

        def vectors(operation: str, *inputs: Any) -> Any:
            return add_node(tree, "VectorMath", *inputs, operation=operation).outputs[0]

        def texture(file: str, place: Any, is_colour: bool, projection: str) -> Any:
            settings = {"image": self.image(file, is_colour), "projection": projection, "projection_blend": 0.3}
            return add_node(tree, "TexImage", place, **settings).outputs["Color"]

        weights = []
        for file in (f"splat{suffix}.png", f"splat2{suffix}.png"):
            if file in self.record["files"]:
                page = add_node(tree, "TexImage", image=self.image(file, False), extension="EXTEND")
                weights += [*add_node(tree, "SeparateXYZ", page.outputs["Color"]).outputs, page.outputs["Alpha"]]
        shader = node_of(tree, "BSDF_PRINCIPLED")
        # Soil and plants have little of the sheen that a smooth sheet has at a low angle.
        shader.inputs["Specular IOR Level"].default_value = 0.1
        normal_map = node_of(tree, "NORMAL_MAP")
        position = add_node(tree, "NewGeometry").outputs["Position"]
        shade: Any = (1.0, 1.0, 1.0)
        roughness: Any = (1.0, 1.0, 1.0)
        normal = normal_map.inputs["Color"].links[0].from_socket
        for layer in self.level["layers"]:
            if layer["number"] > len(weights):
                continue
            weight = weights[layer["number"] - 1]
            place = vectors("DIVIDE", position, [layer["size"]] * 3)
            own_shade = vectors("DIVIDE", texture(layer["albedo"], place, True, "BOX"), layer["mean"])
            own_roughness = texture(layer["roughness"], place, False, "BOX")
            own_normal = texture(layer["normal"], place, False, "FLAT")
            shade = vectors("MULTIPLY_ADD", vectors("SUBTRACT", own_shade, (1.0, 1.0, 1.0)), weight, shade)
            roughness = vectors("MULTIPLY_ADD", vectors("SUBTRACT", own_roughness, (1.0, 1.0, 1.0)), weight, roughness)
            normal = vectors("MULTIPLY_ADD", vectors("SUBTRACT", own_normal, (0.5, 0.5, 1.0)), weight, normal)
        colour = vectors("MULTIPLY", shader.inputs["Base Color"].links[0].from_socket, shade)
        tree.links.new(colour, shader.inputs["Base Color"])
        tree.links.new(vectors("MAXIMUM", roughness, (0.0, 0.0, 0.0)), shader.inputs["Roughness"])
        tree.links.new(normal, normal_map.inputs["Color"])

    def add_water(self) -> None:
        for surface in self.read("water.json")["surfaces"]:
            numbers = surface["corners"]
            mesh = quads(surface["name"], [numbers[at : at + 3] for at in range(0, len(numbers), 3)])
            if "talweg water" not in bpy.data.materials:
                shader = node_of(new_material("talweg water").node_tree, "BSDF_PRINCIPLED")
                shader.inputs["Base Color"].default_value = (0.01, 0.07, 0.11, 1.0)
                shader.inputs["Roughness"].default_value = 0.08
            mesh.materials.append(bpy.data.materials["talweg water"])
            self.place("water", surface["name"], mesh)

    def add_roads_and_rivers(self) -> None:
        if "roads.glb" in self.record["files"]:
            for name, mesh in self.meshes_in("roads.glb").items():
                self.place("road", name, mesh)
        curves: dict[str, Any] = {}
        for line in [*self.listed("roads", "roads"), *self.listed("rivers", "rivers")]:
            name = f"{line['entity']} line"
            if name not in curves:
                curves[name] = bpy.data.curves.new(name, "CURVE")
                curves[name].dimensions = "3D"
                self.place("line", name, curves[name])
            spline = curves[name].splines.new("POLY")
            spline.points.add(max(len(line["points"]) - 1, 0))
            for point, given in zip(spline.points, line["points"]):
                point.co = (*given["position"], 1.0)
                point.radius = given["width"] / 2.0

    def model(self, scatter: Any) -> Any:
        users_own = bpy.data.meshes.get(Path(scatter["mesh"]).stem)
        if users_own is not None and RECORD_KEY not in users_own:
            return users_own
        file = next(model["file"] for model in self.level["models"] if model["scatter"] == scatter["name"])
        if file not in self.models:
            self.models[file] = next(mesh for name, mesh in self.meshes_in(file).items() if name.endswith("_LOD0"))
        return self.models[file]

    def add_scatter(self, scatter: Any) -> None:
        """Each copy is a square, whose place, turn and side Blender gives to an instance of the model."""
        mesh = self.model(scatter)
        is_exported = mesh in self.models.values()
        model_height = 1.0 if is_exported else max((vertex.co.z for vertex in mesh.vertices), default=1.0) or 1.0
        corners = []
        for copy in scatter["copies"]:
            lean = Vector((0.0, 0.0, 1.0)).rotation_difference(Vector(copy.get("up", (0.0, 0.0, 1.0)))).to_matrix()
            turn = lean @ Matrix.Rotation(math.radians(copy["turn"]), 3, "Z")
            foot = Vector(copy["position"])
            half = copy["height"] / model_height / 2.0
            corners += [foot + turn @ Vector((x, y, 0.0)) * half for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
        squares = self.place("copies", scatter["name"], quads(scatter["name"], corners))
        squares.instance_type = "FACES"
        squares.use_instance_faces_scale = True
        squares.show_instancer_for_render = squares.show_instancer_for_viewport = False
        self.place("model", f"{scatter['name']} model", mesh).parent = squares

    def add_sites(self) -> None:
        for site in self.level["sites"]:
            marker = self.place("site", site["name"], None)
            marker.location = site["position"]
            marker.rotation_euler = (0.0, 0.0, math.radians(site["turn"]))
            marker.empty_display_size = min(site["size"]) / 2.0
            marker["size"] = site["size"]

    def add_light(self) -> None:
        sun = self.level["sun"]
        light = bpy.data.lights.new("sun", "SUN")
        light.color = sun["colour"]
        light.energy = math.pi * sun["intensity"]
        light.angle = math.radians(sun["width"])
        toward = Vector(sun["toward"])
        self.place("light", "sun", light).matrix_world = looking_along(-toward, toward.orthogonal(), (0.0, 0.0, 0.0))
        if bpy.context.scene.world is None:
            bpy.context.scene.world = new_sky(self.level["sky"])
        for fog in self.level["fog"]:
            self.add_fog(fog)

    def add_fog(self, fog: Any) -> None:
        material = new_material("talweg fog")
        tree = material.node_tree
        tree.nodes.remove(node_of(tree, "BSDF_PRINCIPLED"))
        volume = add_node(tree, "VolumeScatter", (*fog["colour"], 1.0), HALF_OPTICAL_DEPTH / fog["visibility"])
        tree.links.new(volume.outputs[0], node_of(tree, "OUTPUT_MATERIAL").inputs["Volume"])
        east, north = (side / 2.0 for side in self.record["size"])
        corners = [(x, y, z) for x in (-east, east) for y in (-north, north) for z in (fog["floor"], fog["top"])]
        faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
        box = bpy.data.meshes.new("talweg fog")
        box.from_pydata(corners, [], faces)
        box.materials.append(material)
        self.place("fog", "fog", box).display_type = "BOUNDS"

    def add_camera(self) -> None:
        given = self.level["camera"]
        lens = bpy.data.cameras.new("camera")
        lens.sensor_fit = "VERTICAL"
        lens.angle_y = math.radians(given["field_of_view"])
        lens.clip_end = Vector(given["position"]).length + self.record["import"]["View, Clip End"]
        camera = self.place("camera", "camera", lens)
        camera.matrix_world = looking_along(given["forward"], given["up"], given["position"])
        bpy.context.scene.camera = bpy.context.scene.camera or camera


def reload_changed() -> float:
    for collection in [own for own in bpy.data.collections if RECORD_KEY in own and bpy.context.mode == "OBJECT"]:
        try:
            if version_of(read(Path(collection[RECORD_KEY]))) != collection.get(VERSION_KEY):
                Import(collection).run()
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
        Import(collection).run()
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
