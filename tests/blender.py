"""The Blender add-on, in Blender itself. It takes the path of `talweg`, and a JPEG to put its picture in beside Talweg's."""

import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
import numpy as np
from mathutils import Vector

talweg, picture = sys.argv[1:]
folder = Path(tempfile.mkdtemp())


def run(*words):
    subprocess.run([talweg, *words], cwd=folder, check=True, stderr=subprocess.DEVNULL)


def export(*flags):
    run("export", "island", "-o", "game", "--for", "blender", "--resolution", "257", *flags)


def land_under(x, y):
    tiles = [own for own in bpy.data.collections["game"].objects if own.name.startswith("terrain")]
    hits = [own.ray_cast(own.matrix_world.inverted() @ Vector((x, y, 9000)), Vector((0, 0, -1))) for own in tiles]
    return max((own.matrix_world @ hit[1]).z for own, hit in zip(tiles, hits) if hit[0])


def counts():
    return [len(kind) for kind in (bpy.data.objects, bpy.data.meshes, bpy.data.materials, bpy.data.images)]


run("new", "island", "--template", "island")
export()
bpy.ops.wm.read_factory_settings(use_empty=True)
sys.path.append(str(folder / "game"))
assert bpy.ops.preferences.addon_enable(module="talweg_blender") == {"FINISHED"}
add_on = sys.modules["talweg_blender"]
assert bpy.app.timers.is_registered(add_on.reload_changed)
assert bpy.ops.import_scene.talweg(filepath=str(folder / "game" / "import.json")) == {"FINISHED"}

scatter = add_on.read(folder / "game" / "scatter.json")["scatters"][0]
copies = scatter["copies"]
instances = [
    own.matrix_world.copy() for own in bpy.context.evaluated_depsgraph_get().object_instances if own.is_instance
]
assert len(instances) == len(copies) > 1000
for copy, matrix in list(zip(copies, instances))[::97]:
    assert (matrix.translation - Vector(copy["position"])).length < 0.01
    assert abs(matrix.to_scale().z - copy["height"]) < 0.01 and matrix.col[2].z > 0
    assert abs(land_under(*copy["position"][:2]) - copy["position"][2]) < 4
sea = bpy.data.objects["sea"].data.polygons[0]
assert sea.normal.z > 0.99 and sea.center.z == 0

assert any(
    own.image
    for own in bpy.data.objects["terrain"].active_material.node_tree.nodes
    if "layer_" in str(getattr(own, "image", ""))
)
assert len(bpy.data.objects[f"{scatter['name']} model"].data.polygons) > 100

# What the user has added to Talweg's objects outlasts a reload.
boat = bpy.data.objects.new("boat", None)
bpy.data.collections["game"].objects.link(boat)
boat.parent = bpy.data.objects["sea"]
bpy.data.objects["terrain"].modifiers.new("mine", "SMOOTH").show_viewport = False
before, height = counts(), land_under(1100, 300)
export("--set", "sea.level=20", "--set", "ground.seed=3")
add_on.reload_changed()
assert counts() == before and land_under(1100, 300) != height and bpy.data.objects["sea"].data.vertices[0].co.z == 20
assert boat.parent == bpy.data.objects["sea"] and "mine" in bpy.data.objects["terrain"].modifiers
export("--tiles", "2")
add_on.reload_changed()
assert sum(own.name.startswith("terrain") for own in bpy.data.objects) == 4 and abs(land_under(1100, 300) - height) < 2

# The village from its own camera: Talweg's picture on the left, and Blender's on the right.
WIDTH, HEIGHT = 800, 600
run("new", "village", "--template", "village")
run("export", "village", "-o", "level", "--for", "blender", "--mesh-error", "0.2")
run("render", "village", "-o", "own.png", "--size", f"{WIDTH}x{HEIGHT}", "--set", "horizon.enabled=false")
bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.preferences.addon_enable(module="talweg_blender")
bpy.ops.import_scene.talweg(filepath=str(folder / "level" / "import.json"))
assert {"highway", "highway line", "river line", "village", "houses", "sun"} <= set(bpy.data.objects.keys())
scene = bpy.context.scene
scene.render.engine, scene.cycles.samples, scene.cycles.transparent_max_bounces = "CYCLES", 16, 32
scene.view_settings.view_transform = "Standard"
scene.render.resolution_x, scene.render.resolution_y, scene.render.filepath = WIDTH, HEIGHT, str(folder / "theirs.png")
bpy.ops.render.render(write_still=True)
own, theirs = (
    np.reshape(bpy.data.images.load(str(folder / name)).pixels[:], (HEIGHT, WIDTH, 4))
    for name in ("own.png", "theirs.png")
)
both = bpy.data.images.new("both", 2 * WIDTH, HEIGHT)
both.pixels = np.hstack([own, theirs]).ravel()
both.file_format = "JPEG"
both.save(filepath=picture, quality=88)
lightness = [own[..., :3].reshape(HEIGHT // 10, 10, WIDTH // 10, 30).mean((1, 3)).ravel() for own in (own, theirs)]
likeness = np.corrcoef(lightness)[0, 1]
assert likeness > 0.85, likeness
