"""Imports the Talweg export that this file lies in, into the open level of Unreal Engine 5.

Unreal lets no script make a landscape. So make one from the height file, with the numbers that the dialog offers, select it,
and run this. It places and scales the landscape, and adds scatter and water. Run it again after each export: unless the land
is in tiles, it then brings in the heights too, and the weights of each layer that the landscape has by name.

A scatter is drawn with the static mesh whose name it gives, such as `spruce`, or else with a cone.
"""

import json
import re
from pathlib import Path
from typing import Any

import unreal

FOLDER = Path(__file__).resolve().parent
ASSETS = "/Game/Talweg/" + re.sub(r"\W", "_", FOLDER.name)
# A landscape's heights span this many units at a scale of 1.
UNSCALED_SPAN = 512.0


def read(name: str) -> Any:
    return json.loads((FOLDER / name).read_text(encoding="utf-8"))


def asset(name: str, kind: Any, factory: Any) -> tuple[Any, bool]:
    """The asset of this name, and whether it is new."""
    name = re.sub(r"\W", "_", name)
    if unreal.EditorAssetLibrary.does_asset_exist(f"{ASSETS}/{name}"):
        return unreal.EditorAssetLibrary.load_asset(f"{ASSETS}/{name}"), False
    return unreal.AssetToolsHelpers.get_asset_tools().create_asset(name, ASSETS, kind, factory), True


def texture(file: str) -> Any:
    task = unreal.AssetImportTask()
    settings = {"filename": str(FOLDER / file), "destination_path": ASSETS, "automated": True, "replace_existing": True}
    task.set_editor_properties(settings)
    unreal.AssetToolsHelpers.get_asset_tools().import_asset_tasks([task])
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


def render_target(world: Any, record: Any, file: str, scale: float) -> Any:
    """A map times `scale`, in the only form that a script can give to a landscape."""
    editing = unreal.MaterialEditingLibrary
    copier, _ = asset(f"copy_{Path(file).stem}", unreal.Material, unreal.MaterialFactoryNew())
    editing.delete_all_material_expressions(copier)
    copier.set_editor_property("shading_model", unreal.MaterialShadingModel.MSM_UNLIT)
    sample = editing.create_material_expression(copier, unreal.MaterialExpressionTextureSample.static_class())
    sample.set_editor_property("texture", texture(file))
    sample.set_editor_property("sampler_type", unreal.MaterialSamplerType.SAMPLERTYPE_LINEAR_GRAYSCALE)
    product = editing.create_material_expression(copier, unreal.MaterialExpressionMultiply.static_class())
    product.set_editor_property("const_b", scale)
    editing.connect_material_expressions(sample, "R", product, "A")
    editing.connect_material_property(product, "", unreal.MaterialProperty.MP_EMISSIVE_COLOR)
    editing.recompile_material(copier)
    # Textures and materials compile in the background, and until then draw as a grey stand-in.
    unreal.AutomationLibrary.finish_loading_before_screenshot()
    floats = unreal.TextureRenderTargetFormat.RTF_RGBA32F
    target = unreal.RenderingLibrary.create_render_target2d(world, record["width"], record["height"], floats)
    unreal.RenderingLibrary.draw_material_to_render_target(world, target, copier)
    return target


def shape_landscape(world: Any, landscape: unreal.Landscape, record: Any) -> None:
    placement = record["placement"]
    (west, north, _), (across, down) = placement["north_west"], placement["spacing"]
    landscape.set_actor_location(unreal.Vector(west, north, placement["low"] + placement["span"] / 2.0), False, True)
    landscape.set_actor_scale3d(unreal.Vector(across, down, placement["span"] / UNSCALED_SPAN))
    if record["tiles"] > 1:
        return
    if not landscape.landscape_import_heightmap_from_render_target(render_target(world, record, "height.png", 65535.0)):
        unreal.log_warning("Talweg: the landscape did not take the heights; is all of it loaded?")
    for number, name in enumerate(placement["layers"], start=1):
        file = f"weight_{number}.png"
        if file in record["files"]:
            weights = render_target(world, record, file, 1.0)
            if not landscape.landscape_import_weightmap_from_render_target(weights, unreal.Name(name)):
                unreal.log_warning(f"Talweg: give the landscape a layer named {name}, and run this again")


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
    label = f"Talweg {FOLDER.name} {surface['name']}"
    if all(actor.get_actor_label() != label for actor in actors.get_all_level_actors()):
        actors.spawn_actor_from_object(mesh, unreal.Vector(0.0, 0.0, 0.0)).set_actor_label(label)


def main() -> None:
    record, actors = read("import.json"), unreal.get_editor_subsystem(unreal.EditorActorSubsystem)
    world = unreal.get_editor_subsystem(unreal.UnrealEditorSubsystem).get_editor_world()
    landscapes = [actor for actor in actors.get_selected_level_actors() if isinstance(actor, unreal.Landscape)]
    if len(landscapes) != 1:
        raise RuntimeError(f"Talweg: select the landscape first. Make it from the height file in {FOLDER}")
    shape_landscape(world, landscapes[0], record)
    for scatter in read("scatter.json")["scatters"] if "scatter.json" in record["files"] else []:
        add_scatter(world, scatter)
    for surface in read("water.json")["surfaces"]:
        add_water(actors, surface)
    unreal.EditorAssetLibrary.save_directory(ASSETS)


if __name__ == "__main__":
    main()
