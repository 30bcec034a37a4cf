"""Scenes that strain the precision of floats, or that no tree can speed up."""

import numpy as np
import pytest
from conftest import front

CUBE = np.array(list(np.ndindex(4, 4, 4)), dtype=float)
PLAIN = ["--color", "tan", "--floor", "none"]


def points(orbray, name, centers):
    np.save(orbray.folder / name, centers)
    return name


def cube_beside_a_larger_block(distance):
    return np.concatenate([CUBE, CUBE + distance, CUBE + distance + [4, 0, 0]])


@pytest.mark.parametrize("distance", [1e6, 1e8, 1e12])
@pytest.mark.parametrize(
    "singling_out",
    [
        ["--look-at", "1.5,1.5,1.5", "--position", "-6,-8,6"],
        front(6, (1.5, 1.5)),
        ["--clip", "1,0,0,100", "--view", "30,20", "--fov", 30],
    ],
)
def test_a_subject_far_from_the_bulk_keeps_its_precision(orbray, distance, singling_out):
    flags = ["--radius", 0.45, *PLAIN, *singling_out]
    alone = orbray.picture(points(orbray, "cube.npy", CUBE), *flags)
    beside = orbray.picture(points(orbray, "two.npy", cube_beside_a_larger_block(distance)), *flags)
    assert alone[..., 3].mean() > 0.1
    assert abs(beside - alone).mean() < 1e-3


@pytest.mark.parametrize("step", [1e-2, 1e-3])
def test_nearly_coincident_spheres_make_an_even_tube(orbray, step):
    centers = np.outer(np.arange(0, 2, step), [1, 0, 0])
    furnace = ["--color", "white", "--material", "diffuse", "--set", "environment.color=white", "--set", "lights=[]"]
    picture = orbray.picture(
        points(orbray, "tube.npy", centers), "--radius", 1, "--floor", "none", *furnace, "--view", "25,20", "--fov", 2
    )
    assert picture[..., 3].mean() > 0.2
    assert picture[..., 0] == pytest.approx(picture[..., 3], abs=0.07)
    assert picture[..., 0].sum() == pytest.approx(picture[..., 3].sum(), rel=1e-3)


@pytest.mark.parametrize(("radius", "is_crowded"), [(1, True), (1e-3, False)])
def test_a_radius_in_the_wrong_unit_gets_a_notice(orbray, radius, is_crowded):
    centers = np.random.default_rng(1).uniform(0, 0.01, (20000, 3))
    orbray.picture(points(orbray, "a.npy", centers), "--radius", radius, "--size", "8x8", "--spp", 1)
    assert ("holds the centres of about 20000 others" in orbray.said) == is_crowded


@pytest.mark.parametrize(
    ("flags", "is_hidden"),
    [
        (["--position", "1,1,1"], True),
        (["--position", "1.5,1.5,1.5"], False),
        (["--position", "1,1,1", "--material", "glass"], False),
        (["--position", "1,1,1", "--material", "emissive"], False),
        (["--position", "1,1,1", "--clip", "-1,0,0,-1.2"], False),
    ],
)
def test_a_camera_inside_a_sphere_gets_a_notice(orbray, flags, is_hidden):
    orbray.picture(points(orbray, "cube.npy", CUBE), "--radius", 0.45, "--look-at", "3,3,3", *flags, "--size", "8x8")
    assert ("the camera is inside a sphere" in orbray.said) == is_hidden
