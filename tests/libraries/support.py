"""What the tests of the Python package, the C interface and exported levels share."""

import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ["TALWEG_PROGRAM"])
BUILT = PROGRAM.parent
# With these, there is no graphics driver to find.
NO_DRIVER = {"VK_ICD_FILENAMES": "none.json", "VK_DRIVER_FILES": "none.json"}


def run(*words, **environment):
    """Returns what the command prints."""
    outcome = subprocess.run([*map(str, words)], capture_output=True, text=True, env=os.environ | environment)
    assert outcome.returncode == 0, outcome.stdout + outcome.stderr
    return outcome.stdout


def command(words):
    return run(PROGRAM, *words.split())


def examples(page, language):
    blocks = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)
    assert blocks
    return blocks


class InEmptyFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
        os.environ["XDG_CACHE_HOME"] = os.path.join(folder.name, "cache")
