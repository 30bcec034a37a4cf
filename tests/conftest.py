import os
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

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
        assert status is None or done.returncode == status, done.stderr
        return done

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def png(self, *arguments):
        self.said = self.run("--size", "240x180", "--spp", 16, *arguments, "-o", "picture.png").stderr
        return np.asarray(Image.open(self.folder / "picture.png")).astype(int)

    def passes(self, *arguments):
        self.color = self.picture(*arguments, "--passes", "depth,normal,albedo,index")
        return [np.load(self.folder / f"picture.{name}.npy") for name in ("depth", "normal", "albedo", "index")]

    def refusal(self, *arguments, status=1):
        return self.run(*arguments, "-o", "never.png", status=status).stderr

    def picture(self, *arguments):
        """Linear, premultiplied pixels; small and quick unless the arguments say otherwise."""
        self.said = self.run("--size", "96x72", "--spp", 16, *arguments, "-o", "picture.npy").stderr
        return np.load(self.folder / "picture.npy")


@pytest.fixture
def orbray(tmp_path):
    return Orbray(tmp_path)


def is_sanitized():
    code = Path(PROGRAM).read_bytes()
    return b"__asan_init" in code or b"__tsan_init" in code


def cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (10**9, 10**9))


@pytest.fixture
def capped(orbray):
    """Runs the program on the CPU in 1 GB of address space, and returns what it says."""
    if is_sanitized():
        pytest.skip("a sanitizer needs more address space than the cap")

    def run(*arguments, status=1):
        return orbray.run(*arguments, "--device", "cpu", "--threads", 2, status=status, preexec_fn=cap_memory).stderr

    return run


@pytest.fixture
def ball(orbray):
    return orbray.write("ball.yaml", "layers: [{spheres: [[0, 0, 0, 1]]}]\nrender: {size: 40x30, spp: 8}\n")


@pytest.fixture
def dump(orbray):
    """A 4 x 4 x 4 lattice of two types in a periodic box of side 4, with a value that rises along x."""
    rows = [
        f"{i + 1} {1 + (x + y + z) % 2} {x + 0.5} {y + 0.5} {z + 0.5} {10**x}\n"
        for i, (x, y, z) in enumerate(np.ndindex(4, 4, 4))
    ]
    head = "ITEM: TIME\n2.5\nITEM: TIMESTEP\n500\nITEM: NUMBER OF ATOMS\n64\nITEM: BOX BOUNDS pp pp pp\n" + "0 4\n" * 3
    return orbray.write("a.dump", head + "ITEM: ATOMS id type x y z c_ke\n" + "".join(rows))


def front(height, center=(0, 0)):
    """Flags for a view along +y, `height` units from top to bottom."""
    x, z = center
    camera = f"camera={{position: [{x}, -50, {z}], look_at: [{x}, 0, {z}], orthographic: true, height: {height}}}"
    return ["--set", camera, "--filter", "box"]
