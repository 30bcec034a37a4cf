"""Where things land in the picture."""

import numpy as np
import pytest

AXES = """
layers:
- material: emissive
  spheres: [[3, 0, 0, 0.5, 1, 0, 0], [0, 3, 0, 0.5, 0, 1, 0], [0, 0, 3, 0.5, 0, 0, 1]]
camera: {look_at: [0, 0, 0], orthographic: true, height: 9}
"""


def center_of(weights):
    """Right and up from the middle of the picture, in pixels."""
    y, x = np.indices(weights.shape) + 0.5
    middle_y, middle_x = np.array(weights.shape) / 2
    return np.average(x, weights=weights) - middle_x, middle_y - np.average(y, weights=weights)


@pytest.mark.parametrize(
    ("flags", "red", "blue"),
    [
        (["--view", "0,0"], (24, 0), (0, 24)),
        (["--view", "90,0"], (0, 0), (0, 24)),
        (["--view", "-90,30"], (0, 12), (0, 20.78)),
        (["--view", "top"], (24, 0), (0, 0)),
        (["--view", "front", "--up", "y"], (24, 0), (0, 0)),
        (["--view", "back", "--zoom", "0.5"], (-12, 0), (0, 12)),
        (["--position", "0,0,9"], (24, 0), (0, 0)),
    ],
)
def test_views(orbray, flags, red, blue):
    picture = orbray.picture(orbray.write("axes.yaml", AXES), *flags)
    assert center_of(picture[..., 0]) == pytest.approx(red, abs=0.1)
    assert center_of(picture[..., 2]) == pytest.approx(blue, abs=0.1)


@pytest.mark.parametrize("flags", [[], ["--ortho"], ["--fov", 80], ["--size", "100x200"], ["--view", "200,-60"]])
def test_the_fit_leaves_a_margin_of_five_percent(orbray, flags):
    scene = orbray.write("a.yaml", "layers: [{spheres: [[0, 0, 0, 1], [5, 1, 2, 0.5], [1, 4, -1, 2]]}]")
    covered = orbray.picture(scene, "--size", "160x120", "--filter", "box", *flags)[..., 3] > 0
    assert not (covered[[0, -1]].any() or covered[:, [0, -1]].any())
    spans = [(np.ptp(np.flatnonzero(line)) + 1) / len(line) for line in (covered.any(0), covered.any(1))]
    assert max(spans) == pytest.approx(1 / 1.05, abs=0.02)


def test_a_lens_blurs_all_but_its_focus(orbray):
    scene = orbray.write("a.yaml", "camera: {position: [0, -20, 0], fov: 20}\nlayers: [{spheres: [[0, 0, 0, 0.1]]}]")
    sharp = orbray.picture(scene, "--aperture", 2, "--spp", 256)[..., 3]
    blurred = orbray.picture(scene, "--aperture", 2, "--focus", 10, "--spp", 256)[..., 3]
    pixel = 2 * np.tan(np.radians(10)) * 20 / 72
    assert (sharp > 0).sum() < 30
    assert (blurred > 0).sum() == pytest.approx(np.pi * (1.1 / pixel) ** 2, rel=0.2)
    assert blurred.sum() == pytest.approx(sharp.sum(), rel=0.1)
