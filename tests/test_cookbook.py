"""The cookbook's recipes, on our own data."""

import re
import shlex

import numpy as np
import pytest
from conftest import ROOT
from PIL import Image

COOKBOOK = (ROOT / "docs/cookbook.md").read_text()
COMMANDS = [shlex.split(line, comments=True)[1:] for line in re.findall(r"^    orbray .*", COOKBOOK, re.M)]
NEEDS_MORE = {"--denoise", "--topology", "--assembly"}


@pytest.fixture
def data(orbray, dump):
    orbray.write("protein.pdb", (ROOT / "scenes/helix.pdb").read_text())
    head, rows = (orbray.folder / dump).read_text().split(" c_ke\n")
    orbray.write("run.dump", 2 * (head + " c_ke vx vy vz\n" + rows.replace("\n", " 1 2 3\n")))
    (orbray.folder / "scan.ply").write_bytes((ROOT / "scenes/sphereflake.ply").read_bytes())
    for seed, name in enumerate("abc"):
        np.save(orbray.folder / name, np.random.RandomState(seed).rand(200, 3))
    orbray.write("figure.yaml", re.search(r"```yaml\n(.*?)```", COOKBOOK, re.S)[1])


@pytest.mark.parametrize("arguments", [c for c in COMMANDS if not NEEDS_MORE & set(c)], ids=" ".join)
def test_a_recipe_draws_something(orbray, data, arguments):
    if not arguments[-1].startswith("out.") or arguments[-1].endswith((".mp4", ".webm", ".gif")):
        assert orbray.run(*arguments, "--size", "150x90", "--spp", 2, "--json").stdout
        return
    orbray.run(*arguments[:-2], "--size", "150x90", "--set", "render.spp=2", "-o", "out.png")
    picture = np.asarray(Image.open(orbray.folder / "out.png")) / 255
    assert 0.02 < picture[..., 3].mean() < 0.9
