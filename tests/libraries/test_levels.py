"""Exported levels, as the makers of glTF and of OpenUSD read them."""

import json
from pathlib import Path

import numpy as np
from pxr import Usd, UsdGeom, UsdLux, UsdUtils, UsdValidation
from support import ROOT, InEmptyFolder, command, run

VALIDATE = """
const [folder, ...paths] = process.argv.slice(1);
const validator = require(require.resolve("gltf-validator", { paths: [folder] }));
const reports = paths.map((path) => validator.validateBytes(new Uint8Array(require("fs").readFileSync(path))));
Promise.all(reports).then((all) => console.log(JSON.stringify(all.map((report) => report.issues.messages))));
"""
# In the validator's scale, errors are 0 and warnings 1.
ERROR = 0


def read(path):
    return json.loads(Path(path).read_text())


class Levels(InEmptyFolder):
    def test_every_glb_passes_the_khronos_validator(self):
        for template in ("village", "floodplain", "arches"):
            command(f"new {template} --template {template}")
            command(f"export {template} -o {template}/game --for unity --resolution 129")
        command("export village -o village/game/terrain.glb --resolution 65")
        paths = sorted(Path().glob("*/game/*.glb"))
        self.assertLessEqual({"roads.glb", "rivers.glb", "solids.glb", "model_spruce.glb"}, {own.name for own in paths})
        reports = json.loads(run("node", "-e", VALIDATE, ROOT / "tests/libraries", *paths))
        for path, messages in zip(paths, reports, strict=True):
            self.assertEqual([own for own in messages if own["severity"] == ERROR][:3], [], path)

    def test_the_stage_is_valid_and_has_the_level(self):
        command("new village --template village")
        command("export village -o film --for usd --resolution 129 --tiles 2")
        stage = Usd.Stage.Open("film/stage.usda")
        validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
        # The package leaves out the definitions of shaders that one validator reads.
        context = UsdValidation.ValidationContext([own for own in validators if "Sdr" not in own.GetMetadata().name])
        self.assertEqual([error.GetMessage() for error in context.Validate(stage)][:3], [])
        _, textures, missing = UsdUtils.ComputeAllDependencies("film/stage.usda")
        self.assertTrue(textures and not missing, missing)

        prims = list(stage.Traverse())
        instancers = [UsdGeom.PointInstancer(prim) for prim in prims if prim.IsA(UsdGeom.PointInstancer)]
        listed = [own["copies"] for own in read("film/scatter.json")["scatters"] if own["copies"]]
        self.assertGreater(len(listed), 1)
        for instancer, copies in zip(instancers, listed, strict=True):
            matrices = np.array(instancer.ComputeInstanceTransformsAtTime(0, 0))
            np.testing.assert_allclose(matrices[:, 3, :3], [copy["position"] for copy in copies], atol=0.01)
            ups = [np.multiply(copy.get("up", (0, 1, 0)), copy["height"]) for copy in copies]
            np.testing.assert_allclose(matrices[:, 1, :3], ups, atol=0.1)

        record = read("film/import.json")
        boxes = UsdGeom.BBoxCache(0, ["default"])
        tiles = [boxes.ComputeWorldBound(own).ComputeAlignedRange() for own in stage.GetDefaultPrim().GetChildren()[:4]]
        self.assertAlmostEqual(tiles[3].GetMax()[0] - tiles[0].GetMin()[0], record["size"][0], delta=0.01)
        level = read("film/level.json")
        (camera,) = [UsdGeom.Camera(prim).GetCamera().frustum for prim in prims if prim.IsA(UsdGeom.Camera)]
        np.testing.assert_allclose(camera.ComputeViewDirection(), level["camera"]["forward"], atol=1e-4)
        self.assertAlmostEqual(camera.GetFOV(True), level["camera"]["field_of_view"], delta=0.01)
        (sun,) = [UsdGeom.Xformable(prim) for prim in prims if prim.IsA(UsdLux.DistantLight)]
        np.testing.assert_allclose(np.array(sun.GetLocalTransformation())[2, :3], level["sun"]["toward"], atol=1e-4)
        self.assertTrue(stage.GetPrimAtPath("/level/roads").GetChildren())
        self.assertEqual(len(stage.GetPrimAtPath("/level/sites").GetChildren()), len(level["sites"]))
