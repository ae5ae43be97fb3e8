"""Imports the Talweg export that this file lies in, into the open level of Unreal Engine 5.

The first run makes the landscape through the Datasmith Importer plug-in. For land in tiles, make it from the height tiles
yourself, and select it. Run this again after each export: unless the land is in tiles, it then brings in the heights too, and the
weights of each layer that the landscape has by name. Actors that you have added stay, and so does a material that you have
given the landscape.

A scatter is drawn with the exported model, or with your static mesh of the name that it gives, such as `spruce`.
"""

from __future__ import annotations

import functools
import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import unreal

FOLDER = Path(__file__).resolve().parent
ASSETS = "/Game/Talweg/" + re.sub(r"\W", "_", FOLDER.name)
# A landscape's heights span this many units at a scale of 1.
UNSCALED_SPAN = 512.0
VISIBILITY_LAYER = "__LANDSCAPE_VISIBILITY__"
DATASMITH_FILE = "landscape.udatasmith"
# The labels of the actors that an import makes start with this.
PREFIX = f"Talweg {FOLDER.name} "
# Fog is given by the distance at which it hides half of what is behind it.
HALF_OPTICAL_DEPTH = math.log(2.0)
# Unreal gives densities of fog for a length of 10 m, and of grass for a square of that side.
TEN_METERS = 1000.0


def read(name: str) -> Any:
    return json.loads((FOLDER / name).read_text(encoding="utf-8"))


def listed(record: Any, stem: str, key: str) -> Any:
    return read(f"{stem}.json")[key] if f"{stem}.json" in record["files"] else []


def asset(name: str, kind: Any, factory: Any) -> tuple[Any, bool]:
    """The asset of this name, and whether it is new."""
    name = re.sub(r"\W", "_", name)
    if unreal.EditorAssetLibrary.does_asset_exist(f"{ASSETS}/{name}"):
        return unreal.EditorAssetLibrary.load_asset(f"{ASSETS}/{name}"), False
    return unreal.AssetToolsHelpers.get_asset_tools().create_asset(name, ASSETS, kind, factory), True


def import_file(file: str) -> unreal.AssetImportTask:
    task = unreal.AssetImportTask()
    settings = {"filename": str(FOLDER / file), "destination_path": ASSETS, "automated": True, "replace_existing": True}
    task.set_editor_properties(settings)
    unreal.AssetToolsHelpers.get_asset_tools().import_asset_tasks([task])
    return task


def picture(file: str) -> Any:
    import_file(file)
    return unreal.EditorAssetLibrary.load_asset(f"{ASSETS}/{Path(file).stem}")


def texture(file: str) -> Any:
    """A map of numbers, which is read back exactly."""
    imported = picture(file)
    imported.set_editor_properties(
        {
            "srgb": False,
            "compression_settings": unreal.TextureCompressionSettings.TC_GRAYSCALE,
            "mip_gen_settings": unreal.TextureMipGenSettings.TMGS_NO_MIPMAPS,
            "filter": unreal.TextureFilter.TF_NEAREST,
            "virtual_texture_streaming": False,
        }
    )
    return imported


def node(material: Any, kind: Any, *inputs: Any, constant: float | None = None) -> Any:
    """An expression of one or two others, or of one and a constant."""
    editing = unreal.MaterialEditingLibrary
    expression = editing.create_material_expression(material, kind.static_class())
    for source, pin in zip(inputs, ("", "B")):
        is_sample = isinstance(source, unreal.MaterialExpressionTextureSample)
        editing.connect_material_expressions(source, "R" if is_sample else "", expression, pin)
    if constant is not None:
        expression.set_editor_property("const_b", constant)
    return expression


def height_bytes(material: Any, sample: Any) -> Any:
    """The high byte of a height as red, and the low as green. Unreal would clamp the whole number, and truncate it."""
    level = node(material, unreal.MaterialExpressionMultiply, sample, constant=65535.0)
    to_round = node(material, unreal.MaterialExpressionAdd, level, constant=0.5)
    high = node(material, unreal.MaterialExpressionMultiply, to_round, constant=1.0 / 256.0)
    rest = node(material, unreal.MaterialExpressionFrac, high)
    low = node(material, unreal.MaterialExpressionMultiply, rest, constant=256.0)
    both = node(material, unreal.MaterialExpressionAppendVector, high, low)
    whole = node(material, unreal.MaterialExpressionFloor, both)
    return node(material, unreal.MaterialExpressionMultiply, whole, constant=1.0 / 255.0)


def weight_byte(material: Any, sample: Any) -> Any:
    """Some versions of Unreal truncate a weight, and others round it. A quarter of a level more suits both."""
    return node(material, unreal.MaterialExpressionAdd, sample, constant=0.25 / 255.0)


def render_target(world: Any, record: Any, file: str, encode: Callable[[Any, Any], Any]) -> Any:
    """A map in the only form that a script can give to a landscape."""
    editing = unreal.MaterialEditingLibrary
    copier, _ = asset(f"copy_{Path(file).stem}", unreal.Material, unreal.MaterialFactoryNew())
    editing.delete_all_material_expressions(copier)
    copier.set_editor_property("shading_model", unreal.MaterialShadingModel.MSM_UNLIT)
    sample = node(copier, unreal.MaterialExpressionTextureSample)
    sample.set_editor_property("texture", texture(file))
    sample.set_editor_property("sampler_type", unreal.MaterialSamplerType.SAMPLERTYPE_LINEAR_GRAYSCALE)
    editing.connect_material_property(encode(copier, sample), "", unreal.MaterialProperty.MP_EMISSIVE_COLOR)
    editing.recompile_material(copier)
    # Textures and materials compile in the background, and until then draw as a grey stand-in.
    unreal.AutomationLibrary.finish_loading_before_screenshot()
    floats = unreal.TextureRenderTargetFormat.RTF_RGBA32F
    target = unreal.RenderingLibrary.create_render_target2d(world, record["width"], record["height"], floats)
    unreal.RenderingLibrary.draw_material_to_render_target(world, target, copier)
    return target


def load_pieces(actors: unreal.EditorActorSubsystem, landscape: unreal.Landscape) -> list[Any]:
    """The landscape, and the proxies that hold its components in a level with World Partition."""
    partition = unreal.WorldPartitionBlueprintLibrary
    proxy_class = unreal.LandscapeStreamingProxy.static_class()
    guids: Any = [found.guid for found in partition.get_actor_descs() or [] if found.native_class == proxy_class]
    if guids:
        partition.load_actors(guids)
    proxies = [actor for actor in actors.get_all_level_actors() if isinstance(actor, unreal.LandscapeStreamingProxy)]
    return [landscape, *(proxy for proxy in proxies if proxy.get_landscape_actor() == landscape)]


def components_of(piece: Any) -> list[Any]:
    return list(piece.get_components_by_class(unreal.LandscapeComponent))


def check_size(pieces: list[Any], record: Any) -> None:
    """Refuses a landscape of another size, which Unreal would fill with a part of the heights."""
    components = [component for piece in pieces for component in components_of(piece)]
    columns = sorted({component.section_base_x for component in components})
    rows = sorted({component.section_base_y for component in components})
    # Python cannot ask a component for its size, so that is known only from a neighbour.
    quads = next((starts[1] - starts[0] for starts in (columns, rows) if len(starts) > 1), None)
    if quads and (len(columns) * quads + 1, len(rows) * quads + 1) != (record["width"], record["height"]):
        raise RuntimeError(
            f"Talweg: the landscape is {len(columns) * quads + 1} by {len(rows) * quads + 1}, and the export "
            f"{record['width']} by {record['height']}. Make a new landscape from the height file in {FOLDER}"
        )


def place_landscape(pieces: list[Any], placement: Any) -> None:
    """Moves each piece, since a proxy follows its landscape only when that is moved by hand."""
    west, north, _ = placement["north_west"]
    across, down = placement["spacing"]
    middle = placement["low"] + placement["span"] / 2.0
    for piece in pieces:
        column = row = 0
        if components := components_of(piece):
            # A component's location within its actor is in samples.
            column = components[0].section_base_x - round(components[0].relative_location.x)
            row = components[0].section_base_y - round(components[0].relative_location.y)
        piece.modify()
        piece.set_actor_location(unreal.Vector(west + column * across, north + row * down, middle), False, True)
        piece.set_actor_scale3d(unreal.Vector(across, down, placement["span"] / UNSCALED_SPAN))


def import_maps(world: Any, landscape: unreal.Landscape, record: Any) -> None:
    heights = render_target(world, record, "height.png", height_bytes)
    if not landscape.landscape_import_heightmap_from_render_target(heights, import_height_from_rg_channel=True):
        advice: Any = (
            "The landscape kept its own heights and weights, as older versions of Unreal let no script change one that "
            f"has Edit Layers. Unless it has just been made from {FOLDER / 'height.png'}, import that file in "
            "Landscape mode, under Manage, Import; or turn Enable Edit Layers off, and run this again."
        )
        unreal.EditorDialog.show_message(unreal.Text("Talweg"), advice, unreal.AppMsgType.OK)
        return
    for number, name in enumerate(record["placement"]["layers"], start=1):
        file = f"weight_{number}.png"
        if file in record["files"]:
            weights = render_target(world, record, file, weight_byte)
            if not landscape.landscape_import_weightmap_from_render_target(weights, unreal.Name(name)):
                unreal.log(f"Talweg: the landscape has no layer named {name} to take its weights")
    if "visibility.png" in record["files"]:
        holes = render_target(world, record, "visibility.png", weight_byte)
        if not landscape.landscape_import_weightmap_from_render_target(holes, unreal.Name(VISIBILITY_LAYER)):
            unreal.log_warning("Talweg: give the landscape's material a Landscape Visibility Mask, and run this again")


@functools.cache
def meshes_in(file: str) -> dict[str, Any]:
    """Each object of a glTF file by its name, as one mesh with its levels of detail."""
    imported = {own.get_name(): own for own in import_file(file).get_objects() if isinstance(own, unreal.StaticMesh)}
    meshes: dict[str, Any] = {}
    for full_name in sorted(imported):
        name = re.sub(r"_LOD\d$", "", full_name)
        if name in meshes:
            editor: Any = unreal.get_editor_subsystem(unreal.StaticMeshEditorSubsystem)
            editor.set_lod_from_static_mesh(meshes[name], int(full_name[-1]), imported[full_name], 0, True)
        else:
            meshes[name] = imported[full_name]
    return meshes


def model(file: str) -> Any:
    return next(iter(meshes_in(file).values()))


def users_model(name: str) -> Any:
    registry = unreal.AssetRegistryHelpers.get_asset_registry()
    meshes = registry.get_assets_by_class(unreal.TopLevelAssetPath("/Script/Engine", "StaticMesh")) or []
    return next((found.get_asset() for found in meshes if str(found.asset_name).lower() in (name, f"sm_{name}")), None)


def is_users_own(found: Any) -> bool:
    return found is not None and not found.get_path_name().startswith((f"{ASSETS}/", "/Engine/"))


class LandMaterial:
    """The land's own colour, with each layer's textures for what is finer than the grid. It reads the weights as textures,
    since no script can make a landscape's layers."""

    def __init__(self, record: Any) -> None:
        self.record = record
        self.material, _ = asset("land", unreal.Material, unreal.MaterialFactoryNew())
        unreal.MaterialEditingLibrary.delete_all_material_expressions(self.material)
        position = self.node("WorldPosition")
        self.place = self.node("ComponentMask", position, r=True, g=True, b=False, a=False)
        west, north, _ = record["placement"]["north_west"]
        across, down = record["placement"]["spacing"]
        corner = self.node("Constant2Vector", r=west - across / 2.0, g=north - down / 2.0)
        size = self.node("Constant2Vector", r=across * record["width"], g=down * record["height"])
        self.on_map = self.node("Divide", self.node("Subtract", self.place, corner), size)

    def node(self, kind: str, *inputs: Any, **settings: Any) -> Any:
        editing = unreal.MaterialEditingLibrary
        expression_class = getattr(unreal, f"MaterialExpression{kind}").static_class()
        expression = editing.create_material_expression(self.material, expression_class)
        for source, pin in zip(inputs, ("", "B", "Alpha")):
            editing.connect_material_expressions(source, "", expression, pin)
        for name, value in settings.items():
            expression.set_editor_property(name, value)
        return expression

    def constant(self, red: float, green: float, blue: float) -> Any:
        return self.node("Constant3Vector", constant=unreal.LinearColor(red, green, blue, 1.0))

    def sample(self, file: str, place: Any, kind: str) -> Any:
        image = picture(file)
        compression = {"COLOR": "TC_DEFAULT", "NORMAL": "TC_NORMALMAP", "LINEAR_GRAYSCALE": "TC_GRAYSCALE"}[kind]
        image.set_editor_property("compression_settings", getattr(unreal.TextureCompressionSettings, compression))
        image.set_editor_properties({"srgb": kind == "COLOR", "virtual_texture_streaming": False})
        # A material has 16 samplers, and these two are shared.
        shared = unreal.SamplerSourceMode
        source = shared.SSM_CLAMP_WORLD_GROUP_SETTINGS if place is self.on_map else shared.SSM_WRAP_WORLD_GROUP_SETTINGS
        sampler = getattr(unreal.MaterialSamplerType, f"SAMPLERTYPE_{kind}")
        return self.node("TextureSample", place, texture=image, sampler_type=sampler, sampler_source=source)

    def share(self, file: str) -> Any:
        sample = self.sample(file, self.on_map, "LINEAR_GRAYSCALE")
        return self.node("ComponentMask", sample, r=True, g=False, b=False, a=False)

    def blend(self, layers: Any, default: Any, own: Callable[[Any, Any], Any]) -> Any:
        """`own` takes a layer, and the place in its textures."""
        total = default
        for layer in layers:
            difference = self.node(
                "Subtract", own(layer, self.node("Divide", self.place, const_b=layer["size"])), default
            )
            total = self.node(
                "Add", total, self.node("Multiply", difference, self.share(f"weight_{layer['number']}.png"))
            )
        return total

    def add_grass(self, covers: Any) -> None:
        inputs = []
        for cover in covers:
            scale = unreal.FloatInterval(0.0075 * cover["height"], 0.0125 * cover["height"])
            variety = unreal.GrassVariety()
            variety.set_editor_properties(
                {
                    "grass_mesh": model(cover["file"]),
                    "grass_density": unreal.PerPlatformFloat((TEN_METERS / cover["spacing"]) ** 2),
                    "end_cull_distance": unreal.PerPlatformInt(round(cover["distance"])),
                    "scale_x": scale,
                }
            )
            grass, _ = asset(f"grass_{cover['density']}", unreal.LandscapeGrassType, None)
            grass.set_editor_property("grass_varieties", [variety])
            inputs.append(unreal.GrassInput())
            inputs[-1].set_editor_properties({"name": cover["density"], "grass_type": grass})
        output = self.node("LandscapeGrassOutput", grass_types=inputs)
        for name in [cover["density"] for cover in covers]:
            unreal.MaterialEditingLibrary.connect_material_expressions(self.share(f"{name}.png"), "", output, name)

    def build(self, level: Any) -> Any:
        def shade(layer: Any, place: Any) -> Any:
            mean = self.constant(*(max(part, 0.01) for part in layer["mean"]))
            return self.node("Divide", self.sample(layer["albedo"], place, "COLOR"), mean)

        layers = [layer for layer in level["layers"] if f"weight_{layer['number']}.png" in self.record["files"]]
        one = self.constant(1.0, 1.0, 1.0)
        flat = self.constant(0.0, 0.0, 1.0)
        colour = self.sample("albedo.png", self.on_map, "COLOR")
        outputs = {
            "BASE_COLOR": self.node("Multiply", colour, self.blend(layers, one, shade)),
            "NORMAL": self.blend(layers, flat, lambda layer, at: self.sample(layer["normal"], at, "NORMAL")),
            "ROUGHNESS": self.blend(
                layers, one, lambda layer, at: self.sample(layer["roughness"], at, "LINEAR_GRAYSCALE")
            ),
        }
        if "visibility.png" in self.record["files"]:
            self.material.set_editor_property("blend_mode", unreal.BlendMode.BLEND_MASKED)
            outputs["OPACITY_MASK"] = self.node("LandscapeVisibilityMask")
        for name, output in outputs.items():
            unreal.MaterialEditingLibrary.connect_material_property(
                output, "", getattr(unreal.MaterialProperty, f"MP_{name}")
            )
        if level["covers"]:
            self.add_grass(level["covers"])
        unreal.MaterialEditingLibrary.recompile_material(self.material)
        return self.material


def add_scatter(world: Any, scatter: Any, level: Any) -> None:
    factory = unreal.FoliageType_InstancedStaticMeshFactory()
    foliage, _ = asset(f"foliage_{scatter['name']}", unreal.FoliageType_InstancedStaticMesh, factory)
    if not is_users_own(foliage.get_editor_property("mesh")):
        file = next(own["file"] for own in level["models"] if own["scatter"] == scatter["name"])
        foliage.set_editor_property("mesh", users_model(Path(scatter["mesh"]).stem.lower()) or model(file))
    mesh = foliage.get_editor_property("mesh")
    # An exported model is a metre high.
    model_height = mesh.get_bounding_box().max.z if is_users_own(mesh) else 100.0

    def transform(copy: Any) -> unreal.Transform:
        ahead = unreal.Rotator(roll=0.0, pitch=0.0, yaw=copy["turn"]).get_forward_vector()
        rotation = unreal.MathLibrary.make_rot_from_zx(unreal.Vector(*copy.get("up", (0.0, 0.0, 1.0))), ahead)
        scale = copy["height"] / model_height
        return unreal.Transform(unreal.Vector(*copy["position"]), rotation, unreal.Vector(scale, scale, scale))

    transforms: Any = [transform(copy) for copy in scatter["copies"]]
    unreal.InstancedFoliageActor.remove_all_instances(world, foliage)
    unreal.InstancedFoliageActor.add_instances(world, foliage, transforms)


class Actors:
    """The actors of the last import, which are kept so that what the user has attached to them stays."""

    def __init__(self, editor: Any) -> None:
        self.editor = editor
        labelled = {actor.get_actor_label(): actor for actor in editor.get_all_level_actors()}
        self.unused = {label: actor for label, actor in labelled.items() if label.startswith(PREFIX)}

    def place(self, name: str, kind: Any, position: Any = (0.0, 0.0, 0.0), rotation: Any = None) -> Any:
        actor = self.unused.pop(PREFIX + name, None)
        if actor is None:
            actor = self.editor.spawn_actor_from_class(kind, unreal.Vector(*position))
            actor.set_actor_label(PREFIX + name)
        actor.modify()
        actor.set_actor_location_and_rotation(unreal.Vector(*position), rotation or unreal.Rotator(), False, True)
        return actor

    def place_mesh(self, name: str, mesh: Any) -> None:
        self.place(name, unreal.StaticMeshActor).static_mesh_component.set_static_mesh(mesh)

    def remove_unused(self) -> None:
        self.editor.destroy_actors(list(self.unused.values()))


def add_water(actors: Actors, surface: Any) -> None:
    mesh, _ = asset(surface["name"], unreal.StaticMesh, None)
    description = unreal.StaticMesh.create_static_mesh_description(mesh)
    group, numbers = description.create_polygon_group(), surface["corners"]
    for first in range(0, len(numbers), 12):
        corners = []
        for at in range(first, first + 12, 3):
            vertex = description.create_vertex()
            description.set_vertex_position(vertex, unreal.Vector(*numbers[at : at + 3]))
            corners.append(description.create_vertex_instance(vertex))
        for order in ((0, 1, 2), (0, 2, 3)):
            triangle: Any = [corners[index] for index in order]
            description.create_triangle(group, triangle)
    mesh.build_from_static_mesh_descriptions([description], False, False)
    actors.place_mesh(surface["name"], mesh)


def add_line(actors: Actors, name: str, points: Any) -> None:
    """A point's scale is half its width in metres."""
    actor = actors.place(name, unreal.Actor)
    if actor.get_component_by_class(unreal.SplineComponent) is None:
        parts: Any = unreal.get_engine_subsystem(unreal.SubobjectDataSubsystem)
        root = parts.k2_gather_subobject_data_for_instance(actor)[0]
        parts.add_new_subobject(unreal.AddNewSubobjectParams(root, unreal.SplineComponent.static_class()))
    spline = actor.get_component_by_class(unreal.SplineComponent)
    spline.set_spline_points(
        [unreal.Vector(*point["position"]) for point in points], unreal.SplineCoordinateSpace.WORLD
    )
    for index, point in enumerate(points):
        spline.set_scale_at_spline_point(
            index, unreal.Vector(1.0, point["width"] / 200.0, 1.0), index + 1 == len(points)
        )


def add_setting(actors: Actors, level: Any) -> None:
    for site in level["sites"]:
        actors.place(f"site {site['name']}", unreal.TargetPoint, site["position"], unreal.Rotator(yaw=site["turn"]))
    sun = level["sun"]
    away = unreal.MathLibrary.make_rot_from_x(unreal.Vector(*(-part for part in sun["toward"])))
    light = actors.place("sun", unreal.DirectionalLight, rotation=away).light_component
    light.set_light_color(unreal.LinearColor(*sun["colour"]))
    light.set_intensity(math.pi * sun["intensity"])
    light.set_light_source_angle(sun["width"])
    view = level["camera"]
    ahead = unreal.MathLibrary.make_rot_from_xz(unreal.Vector(*view["forward"]), unreal.Vector(*view["up"]))
    lens = actors.place("camera", unreal.CameraActor, view["position"], ahead).camera_component
    # Unreal's angle is across the picture, and Talweg's is from its top to its bottom.
    lens.set_field_of_view(
        2.0 * math.degrees(math.atan(16.0 / 9.0 * math.tan(math.radians(view["field_of_view"]) / 2.0)))
    )
    for fog in level["fog"]:
        bank = actors.place("fog", unreal.ExponentialHeightFog, (0.0, 0.0, fog["floor"])).component
        bank.set_fog_density(TEN_METERS * HALF_OPTICAL_DEPTH / fog["visibility"])
        bank.set_fog_height_falloff(2.0 * TEN_METERS / max(fog["top"] - fog["floor"], 1.0))
        bank.set_fog_inscattering_color(unreal.LinearColor(*fog["colour"]))


def find_landscape(editor: Any, record: Any) -> Any:
    """The one that is selected, or else the one that Datasmith makes, now or in an earlier run."""

    def among(actors: Any) -> list[Any]:
        return [actor for actor in actors if isinstance(actor, unreal.Landscape)]

    landscapes = among(editor.get_selected_level_actors())
    if not landscapes and not among(editor.get_all_level_actors()) and DATASMITH_FILE in record["files"]:
        datasmith = getattr(unreal, "DatasmithSceneElement", None)
        if datasmith is None:
            raise RuntimeError("Talweg: turn on the Datasmith Importer under Edit, Plugins, and run this again")
        scene = datasmith.construct_datasmith_scene_from_file(str(FOLDER / DATASMITH_FILE))
        scene.import_scene(ASSETS)
        scene.destroy_scene()
    # A landscape of the user's own is changed only if it is selected.
    landscapes = landscapes or [
        own for own in among(editor.get_all_level_actors()) if own.get_actor_label().startswith("Talweg")
    ]
    if len(landscapes) != 1:
        raise RuntimeError(f"Talweg: select the landscape first. Make it from the height file in {FOLDER}")
    return landscapes[0]


def main() -> None:
    record = read("import.json")
    level = read("level.json")
    editor: Any = unreal.get_editor_subsystem(unreal.EditorActorSubsystem)
    world = unreal.get_editor_subsystem(unreal.UnrealEditorSubsystem).get_editor_world()
    landscape = find_landscape(editor, record)
    pieces = load_pieces(editor, landscape)
    check_size(pieces, record)
    place_landscape(pieces, record["placement"])
    if record["tiles"] == 1:
        if not is_users_own(landscape.get_editor_property("landscape_material")):
            landscape.set_editor_property("landscape_material", LandMaterial(record).build(level))
        import_maps(world, landscape, record)
    for scatter in listed(record, "scatter", "scatters"):
        add_scatter(world, scatter, level)
    actors = Actors(editor)
    for surface in read("water.json")["surfaces"]:
        add_water(actors, surface)
    for file in record["files"]:
        if file.startswith("solids") or file == "roads.glb":
            for name, mesh in meshes_in(file).items():
                actors.place_mesh(f"mesh {name}", mesh)
    for kind in ("road", "river"):
        for index, line in enumerate(listed(record, f"{kind}s", f"{kind}s")):
            add_line(actors, f"{kind} {index}", line["points"])
    add_setting(actors, level)
    actors.remove_unused()
    unreal.EditorAssetLibrary.save_directory(ASSETS)


if __name__ == "__main__":
    main()
