"""The Python package, against the command line."""

import json
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import talweg
from support import NO_DRIVER, InEmptyFolder, command, examples, run


def exported(flags):
    command(f"export hills -o out.r32 {flags}")
    return Path("out.r32").read_bytes()


def hills(template="blank"):
    scene = talweg.new("hills", template)
    scene.set("terrain.resolution", 65)
    if template == "blank":
        scene.add("rain", "fluvial")
    scene.save()
    return scene


class Package(InEmptyFolder):
    def test_the_manuals_examples_run(self):
        run(sys.executable, "-W", "error", "-c", "\n".join(examples("python.md", "python")))

    def test_fields_and_windows_have_the_commands_bytes(self):
        scene = hills()
        self.assertEqual(scene.field().tobytes(), exported(""))
        self.assertEqual(scene.field("slope", resolution=(33, 17)).shape, (17, 33))
        for name in ("height", "flow", "slope"):
            near = scene.field(name, resolution=33, window=(40, -30, 25))
            self.assertEqual(near.tobytes(), exported(f"--map {name} --resolution 33 --window=40,-30,25"))
        scene.set("ground.seed", np.int32(5))
        self.assertEqual(scene.field().tobytes(), exported("--set ground.seed=5"))

    def test_a_field_needs_no_driver_and_a_picture_says_that_it_does(self):
        hills()
        script = "import talweg\nscene = talweg.open('hills')\nprint(scene.field().shape)\n"
        script += "try: scene.render()\nexcept talweg.Error as error: print(error)"
        printed = run(sys.executable, "-c", script, **NO_DRIVER)
        self.assertRegex(printed, r"(?s)\(65, 65\).*adapter")

    def test_scatter_is_what_the_json_lists(self):
        scene = hills("island")
        command("export hills -o scatter.json")
        listed = json.loads(Path("scatter.json").read_text())["scatters"]
        with self.assertWarnsRegex(UserWarning, "`herbs` is ground cover"):
            found = scene.scatter()
        self.assertEqual(list(found), [own["name"] for own in listed])
        self.assertGreater(sum(map(len, found.values())), 100)
        for own in listed:
            copies = found[own["name"]]
            for key in ("position", "height"):
                self.assertEqual(copies[key].tobytes(), np.float32([copy[key] for copy in own["copies"]]).tobytes())
            np.testing.assert_allclose(copies["turn"], [copy["turn"] for copy in own["copies"]], atol=0.051)

    def test_an_array_goes_in_whole_and_is_saved_with_the_scene(self):
        scene = talweg.new("hills")
        heights = np.random.default_rng(1).normal(100, 30, (17, 33)).astype(np.float32)
        scene.set("terrain.resolution", (33, 17))
        scene.add("survey", "heightmap", file=heights[::-1])
        scene.set("survey.file", np.asfortranarray(heights))
        for name in scene.entities:
            if name not in ("survey", "terrain", "camera", "sun", "sky"):
                scene.set(f"{name}.enabled", False)
        np.testing.assert_allclose(scene.field(), heights, atol=1e-3)
        self.assertEqual(list(Path("hills").glob("*.exr")), [])
        scene.save("copy")
        self.assertEqual(len(list(Path("copy").glob("*.exr"))), 1)
        self.assertEqual(talweg.open("copy").field().tobytes(), scene.field().tobytes())
        self.assertNotIn("survey", talweg.open("hills").entities)

    def test_saving_keeps_comments_and_what_another_program_wrote(self):
        scene = hills()
        path = Path("hills/scene.ron")
        scene.set("ground.seed", 9)
        path.write_text("// Mine.\n" + path.read_text().replace("sea: ()", "sea: (level: 3)"))
        scene.save()
        again = talweg.open(path)
        self.assertEqual([again.get("ground.seed"), again.get("sea.level")], [9, 3])
        self.assertTrue(path.read_text().startswith("// Mine.\n"))

        again.set("ground.seed", 1)
        again.save()
        scene.set("ground.seed", 2)
        with self.assertRaisesRegex(talweg.Error, "changed on disk"):
            scene.save()
        talweg.new("other")
        with self.assertRaisesRegex(talweg.Error, "already exists"):
            scene.save("other")
        self.assertEqual(talweg.open(path).get("ground.seed"), 1)

    def test_a_value_comes_back_as_it_was_set(self):
        scene = hills()
        self.assertIs(scene.get("ground.enabled"), True)
        scene.add('a "quoted" path', "spline", points=[(0, 0), (10, 5.5)])
        self.assertEqual(scene.get('a "quoted" path.points'), [(0, 0), (10, 5.5)])
        scene.set("terrain.size", np.array([300, 200.5]))
        self.assertEqual(scene.get("terrain.size"), (300, 200.5))

    def test_errors_are_located_and_leave_the_scene_usable(self):
        scene = hills()
        before = scene.field()
        shader = Path("hills/elevation.wgsl")
        good = shader.read_text()
        shader.write_text("fn elevation(p: Point) -> f32 {\n    return hight;\n}\n")
        with self.assertRaises(talweg.Error) as raised:
            scene.field()
        error = pickle.loads(pickle.dumps(raised.exception))
        self.assertEqual((error.file.name, error.line, error.column), ("elevation.wgsl", 2, 12))
        self.assertIn("hight", str(error))
        shader.write_text(good)
        refusals = {
            "did you mean `height`": lambda: scene.field("hieght"),
            "no field of numbers": lambda: scene.field("albedo"),
            "the limit is 2 to": lambda: scene.field(resolution=-1),
            "limit is 16385": lambda: scene.field(resolution=20_000),
            "all finite": lambda: scene.field(window=(0, float("nan"), 5)),
            "past the terrain": lambda: scene.field(window=(1e7, 0, 500)),
            "did you mean `seed`": lambda: scene.set("ground.sead", 1),
            "ENTITY.NAME": lambda: scene.get("seed"),
            "did you mean `thermal`": lambda: scene.add("frost", "termal"),
            "outside the range": lambda: scene.add("frost", "thermal", talus_angle=-5),
            "pixels a side": lambda: scene.render(size=(0, 5)),
            "unreal": lambda: scene.export("game", engine="unreel"),
            "tiles a side": lambda: scene.export("game", tiles=0),
            "--memory": lambda: talweg.open("hills", memory=1 << 20).field(),
            "already exists": lambda: talweg.new("hills"),
            "does not exist": lambda: talweg.open("nowhere"),
        }
        for words, call in refusals.items():
            with self.subTest(words), self.assertRaisesRegex(talweg.Error, words):
                call()
        self.assertNotIn("frost", scene.entities)
        np.testing.assert_array_equal(scene.field(), before)

    def test_steps_reach_what_one_run_does(self):
        scene = hills("river")
        start = scene.field()
        for seconds in (4, 8, -2):
            scene.step(seconds)
        self.assertEqual(scene.time, 10)
        self.assertEqual(scene.field().tobytes(), exported("--time 10"))
        self.assertFalse(np.array_equal(scene.field(), start))

    def test_exports_and_pictures_are_the_commands(self):
        scene = hills()
        for flags, arguments in (
            ("--for godot --map wear", {"engine": "godot", "maps": "wear"}),
            ("--tiles 2", {"tiles": 2}),
        ):
            command(f"export hills -o theirs {flags}")
            self.assertIn("Wrote", scene.export("ours", **arguments))
            files = [{own.name: own.read_bytes() for own in Path(name).glob("[!.]*")} for name in ("ours", "theirs")]
            self.assertTrue(files[0] == files[1] and len(files[0]) > 4)
        talweg.open("hills", memory=1 << 30).export("apart", tiles=2)
        self.assertEqual(Path("apart/height_x1_y1.r32").read_bytes(), Path("ours/height_x1_y1.r32").read_bytes())

        command("render hills -o picture.png --size 96x64")
        run("gdal_translate", "-of", "ENVI", "-co", "INTERLEAVE=BIP", "picture.png", "picture.raw")
        self.assertEqual(scene.render(size=(96, 64)).tobytes(), Path("picture.raw").read_bytes())
        self.assertTrue(scene._repr_png_().startswith(b"\x89PNG"))

    def test_another_thread_runs_during_a_build_and_ctrl_c_stops_it(self):
        scene = hills()
        before = scene.field()
        scene.add("storm", "droplets", droplets=100_000_000)
        # The timer's thread needs the GIL, and the build would take many minutes.
        threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        with self.assertRaises(KeyboardInterrupt):
            scene.field(resolution=1025)
        scene.remove("storm")
        np.testing.assert_array_equal(scene.field(), before)

    def test_threads_and_forked_processes_share_a_scene(self):
        scene = hills()

        def chunk(index):
            return scene.field(resolution=17, window=(10 * index, 0, 10)).tobytes()

        in_turn = list(map(chunk, range(6)))
        with ThreadPoolExecutor(3) as threads:
            self.assertEqual(list(threads.map(chunk, range(6))), in_turn)
        child = multiprocessing.get_context("fork").Process(target=lambda: Path("child").write_bytes(chunk(3)))
        child.start()
        child.join(120)
        child.kill()
        self.assertEqual(Path("child").read_bytes(), in_turn[3])
