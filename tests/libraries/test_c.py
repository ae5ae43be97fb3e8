"""The C interface, from C."""

import re
from pathlib import Path

import numpy as np
from support import BUILT, NO_DRIVER, ROOT, InEmptyFolder, command, examples, run

CHUNK_METERS = 500_000 / 256


def compile_and_run(source, compiler="cc"):
    flags = ["-Wall", "-Wextra", "-Werror", f"-I{ROOT / 'include'}", f"-L{BUILT}", f"-Wl,-rpath,{BUILT}"]
    run(compiler, source, "-o", "program", *flags, "-ltalweg_c")
    return run("./program", **NO_DRIVER)


def chunk(name, column, row):
    return np.fromfile(f"{name}_{column}_{row}.r32", np.float32).reshape(257, 257)


class Interface(InEmptyFolder):
    def test_the_manuals_example_prints_what_the_manual_says(self):
        Path("example.c").write_text(examples("c.md", "c")[0])
        self.assertEqual(compile_and_run("example.c"), examples("c.md", "text")[0])

    def test_misuse_is_refused_and_a_build_can_be_stopped(self):
        self.assertEqual(compile_and_run(ROOT / "tests/libraries/misuse.cpp", "c++"), "all as expected\n")

    def test_streamed_chunks_are_the_commands_windows_and_their_rivers_run_on(self):
        scene = ROOT / "scenes/continent"
        printed = run(BUILT / "stream", ".", 12, 1024, *scene.iterdir(), **NO_DRIVER)
        chunks = {(int(x), int(z)): int(trees) for x, z, trees in re.findall(r"(-?\d+) (-?\d+) has (\d+)", printed)}
        self.assertEqual(set(chunks), {(column, row) for column in range(-21, -17) for row in (-1, 0, 1)})
        self.assertGreater(sum(chunks.values()), 1000)

        command("new continent --template continent")
        for name in ("height", "flow"):
            window = f"{-17.5 * CHUNK_METERS},{1.5 * CHUNK_METERS},{CHUNK_METERS}"
            command(f"export continent -o out.r32 --map {name} --resolution 257 --window={window}")
            self.assertEqual(Path("out.r32").read_bytes(), chunk(name, -18, 1).tobytes())

        largest_crossing = 0
        for column, row in chunks:
            for name in ("height", "flow"):
                if (column + 1, row) in chunks:
                    np.testing.assert_array_equal(chunk(name, column, row)[:, -1], chunk(name, column + 1, row)[:, 0])
                if (column, row + 1) in chunks:
                    np.testing.assert_array_equal(chunk(name, column, row)[-1], chunk(name, column, row + 1)[0])
            largest_crossing = max(largest_crossing, chunk("flow", column, row)[:, -1].max())
        # No chunk has so much ground of its own to drain.
        self.assertGreater(largest_crossing, 2 * CHUNK_METERS**2)
