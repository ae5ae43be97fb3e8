"""Imports the Talweg export that this file lies in, into the open level of Unreal Engine 5.

Unreal lets no script make a landscape. So make one from the height file, with the numbers that the dialog offers and with
Enable Edit Layers off if the dialog has it. Select the landscape, and run this. It places and scales the landscape, and adds
scatter, water and solids. Run it again after each export: unless the land is in tiles, it then brings in the heights too, and the
weights of each layer that the landscape has by name.

A scatter is drawn with the static mesh whose name it gives, such as `spruce`, or else with a cone.
"""

from __future__ import annotations

import json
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


def read(name: str) -> Any:
    return json.loads((FOLDER / name).read_text(encoding="utf-8"))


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


def texture(file: str) -> Any:
    import_file(file)
    imported = unreal.EditorAssetLibrary.load_asset(f"{ASSETS}/{Path(file).stem}")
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
                unreal.log_warning(f"Talweg: give the landscape a layer named {name}, and run this again")
    if "visibility.png" in record["files"]:
        holes = render_target(world, record, "visibility.png", weight_byte)
        if not landscape.landscape_import_weightmap_from_render_target(holes, unreal.Name(VISIBILITY_LAYER)):
            unreal.log_warning("Talweg: give the landscape's material a Landscape Visibility Mask, and run this again")


def model(name: str) -> Any:
    registry = unreal.AssetRegistryHelpers.get_asset_registry()
    meshes = registry.get_assets_by_class(unreal.TopLevelAssetPath("/Script/Engine", "StaticMesh")) or []
    named = (found.get_asset() for found in meshes if str(found.asset_name).lower() in (name, f"sm_{name}"))
    return next(named, None) or unreal.EditorAssetLibrary.load_asset("/Engine/BasicShapes/Cone")


def add_scatter(world: Any, scatter: Any) -> None:
    factory = unreal.FoliageType_InstancedStaticMeshFactory()
    foliage, is_new = asset(f"foliage_{scatter['name']}", unreal.FoliageType_InstancedStaticMesh, factory)
    if is_new:
        foliage.set_editor_property("mesh", model(Path(scatter["mesh"]).stem.lower()))
    model_height = foliage.get_editor_property("mesh").get_bounding_box().max.z

    def transform(copy: Any) -> unreal.Transform:
        ahead = unreal.Rotator(roll=0.0, pitch=0.0, yaw=copy["turn"]).get_forward_vector()
        rotation = unreal.MathLibrary.make_rot_from_zx(unreal.Vector(*copy.get("up", (0.0, 0.0, 1.0))), ahead)
        scale = copy["height"] / model_height
        return unreal.Transform(unreal.Vector(*copy["position"]), rotation, unreal.Vector(scale, scale, scale))

    transforms: Any = [transform(copy) for copy in scatter["copies"]]
    unreal.InstancedFoliageActor.remove_all_instances(world, foliage)
    unreal.InstancedFoliageActor.add_instances(world, foliage, transforms)


def place_once(actors: unreal.EditorActorSubsystem, mesh: Any, name: str) -> None:
    label = f"Talweg {FOLDER.name} {name}"
    if all(actor.get_actor_label() != label for actor in actors.get_all_level_actors()):
        actors.spawn_actor_from_object(mesh, unreal.Vector(0.0, 0.0, 0.0)).set_actor_label(label)


def add_water(actors: unreal.EditorActorSubsystem, surface: Any) -> None:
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
    place_once(actors, mesh, surface["name"])


def add_solids(actors: unreal.EditorActorSubsystem, file: str) -> None:
    """Places each solid's finest level, from which Unreal makes levels of its own."""
    for imported in import_file(file).get_objects():
        if isinstance(imported, unreal.StaticMesh) and imported.get_name().endswith("_LOD0"):
            place_once(actors, imported, imported.get_name())


def main() -> None:
    record, actors = read("import.json"), unreal.get_editor_subsystem(unreal.EditorActorSubsystem)
    world = unreal.get_editor_subsystem(unreal.UnrealEditorSubsystem).get_editor_world()
    landscapes = [actor for actor in actors.get_selected_level_actors() if isinstance(actor, unreal.Landscape)]
    if len(landscapes) != 1:
        raise RuntimeError(f"Talweg: select the landscape first. Make it from the height file in {FOLDER}")
    pieces = load_pieces(actors, landscapes[0])
    check_size(pieces, record)
    place_landscape(pieces, record["placement"])
    if record["tiles"] == 1:
        import_maps(world, landscapes[0], record)
    for scatter in read("scatter.json")["scatters"] if "scatter.json" in record["files"] else []:
        add_scatter(world, scatter)
    for surface in read("water.json")["surfaces"]:
        add_water(actors, surface)
    for file in record["files"]:
        if file.endswith(".glb"):
            add_solids(actors, file)
    unreal.EditorAssetLibrary.save_directory(ASSETS)


if __name__ == "__main__":
    main()
