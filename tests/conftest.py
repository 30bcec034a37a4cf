import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parent.parent
PROGRAM = str(Path(os.environ.get("ORBRAY", ROOT / "build/orbray")).resolve())


class Orbray:
    """Runs the program in a scratch folder."""

    program = PROGRAM
    root = ROOT

    def __init__(self, folder):
        self.folder = folder

    def run(self, *arguments, status=0, **options):
        command = [PROGRAM, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, timeout=300, **options)
        assert done.returncode == status, done.stderr
        return done

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def picture(self, *arguments):
        """Linear, premultiplied pixels; small and quick unless the arguments say otherwise."""
        self.said = self.run("--size", "96x72", "--spp", 16, *arguments, "-o", "picture.npy").stderr
        return np.load(self.folder / "picture.npy")


@pytest.fixture
def orbray(tmp_path):
    return Orbray(tmp_path)


@pytest.fixture
def ball(orbray):
    return orbray.write("ball.yaml", "layers: [{spheres: [[0, 0, 0, 1]]}]\nrender: {size: 40x30, spp: 8}\n")
