"""The Blender add-on, in Blender itself. It takes the path of `talweg`, and a PNG to render to."""

import subprocess
import sys
import tempfile
from pathlib import Path

import bpy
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

copies = add_on.read(folder / "game" / "scatter.json")["scatters"][0]["copies"]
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

before, height = counts(), land_under(1100, 300)
export("--set", "sea.level=20", "--set", "ground.seed=3")
add_on.reload_changed()
assert counts() == before and land_under(1100, 300) != height and bpy.data.objects["sea"].data.vertices[0].co.z == 20
export("--tiles", "2")
add_on.reload_changed()
assert sum(own.name.startswith("terrain") for own in bpy.data.objects) == 4 and abs(land_under(1100, 300) - height) < 2

scene = bpy.context.scene
bpy.ops.object.camera_add(location=(500, -3000, 1300), rotation=(1.2, 0, 0.17))
scene.camera, bpy.context.object.data.clip_end = bpy.context.object, 20000
bpy.ops.object.light_add(type="SUN", rotation=(0.9, 0, -1))
bpy.context.object.data.energy = 6
scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 8, False
scene.render.resolution_x, scene.render.resolution_y, scene.render.filepath = 960, 540, picture
bpy.ops.render.render(write_still=True)
pixels = list(bpy.data.images.load(picture).pixels)
green = sum(g > 1.1 * max(r, b) for r, g, b in zip(pixels[::4], pixels[1::4], pixels[2::4]))
assert green > 960 * 540 / 10, green
