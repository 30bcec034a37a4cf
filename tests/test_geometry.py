"""Cuts, bonds, cells, opacity and passes."""

import json

import numpy as np
import pytest
from conftest import front
from exr import read_exr

PAIR = "2\n\nO -0.7 0 0\nN 0.7 0 0\n"
WHITE_SKY = ["--set", "environment.color=white", "--set", "lights=[]", "--material", "diffuse"]


def test_passes_hold_the_geometry(orbray):
    scene = orbray.write(
        "a.yaml", "layers: [{spheres: [[9, 0, 0, 1]]}, {spheres: [[7, 0, 0, 1], [0, 3, 0, 2, 0.5, 0.25, 1]]}]"
    )
    depth, normal, albedo, index = orbray.passes(scene, *front(6), "--size", "61x61")
    assert (depth[30, 30], depth[0, 0]) == (pytest.approx(51, abs=1e-4), np.inf)
    assert normal[30, 30] == pytest.approx([0, -1, 0], abs=0.01)
    assert normal[20, 30] == pytest.approx([0, -0.871, 0.492], abs=0.01)
    assert albedo[30, 30] == pytest.approx([0.5, 0.25, 1])
    assert (index.dtype, set(index.ravel())) == (np.int32, {-1, 2})
    orbray.run(scene, *front(6), "--size", "61x61", "--spp", 1, "--passes", "depth,index,normal", "-o", "a.exr")
    channels = read_exr(orbray.folder / "a.exr")
    assert np.array_equal(channels["Z"], depth)
    assert np.array_equal(channels["index"].view(np.int32), index)
    assert np.array_equal(channels["normal.Z"], normal[..., 2])


def test_cut_faces_are_closed_and_lit(orbray):
    scene = orbray.write("a.yaml", "layers: [{color: [0.5, 0.5, 0.5], spheres: [[-0.5, 0, 0, 1], [0.5, 0, 0, 1]]}]")
    depth, normal, _, index = orbray.passes(scene, *front(3), "--clip", "0,-2,0,1.2", *WHITE_SKY, "--size", "90x90")
    z, x = (np.indices((90, 90)) - 44.5) / 30
    face = np.hypot(abs(x) - 0.5, z) < 0.76
    assert depth[face] == pytest.approx(49.4, abs=1e-4)
    assert normal[face] == pytest.approx(np.tile([0, -1, 0], (face.sum(), 1)), abs=1e-3)
    assert orbray.color[face][:, :3] == pytest.approx(0.5, abs=1e-5)
    assert np.array_equal(index[face], x[face] > 0)


@pytest.mark.parametrize("material", ["diffuse", "glass"])
def test_cut_spheres_and_bonds_vanish_in_a_furnace(orbray, material):
    flags = ["--color", "white", "--material", material, "--background", "environment", "--max-bounces", 300]
    picture = orbray.picture(
        orbray.write("a.xyz", PAIR), "--slab", "0.3,1,0.2,-0.05,0.2", *WHITE_SKY, *flags, "--spp", 64
    )
    assert picture[..., :3].mean() == pytest.approx(1, abs=0.002)


def test_whole_spheres_go_by_their_centres(orbray, dump):
    def count(*flags):
        return json.loads(
            orbray.run(dump, "--size", "8x8", "--spp", 1, "--json", "--no-legend", *flags, "-o", "a.npy").stdout
        )["spheres"]

    assert count("--slab", "0,0,1,0.9,2.1", "--cut", "whole") == 16
    assert count("--slab", "0,0,1,0.9,2.1") == 48
    assert count("--clip", "1,0,0,2", "--clip", "0,-1,0,-3", "--cut", "whole") == 8
    assert count("--select", "type == 2 and z < 1") == 8
    assert count("--replicate", "2x1x3", "--select", "x > 4") == 192


def test_a_bond_is_a_capsule_of_two_colours(orbray):
    depth, _, albedo, index = orbray.passes(
        orbray.write("a.xyz", PAIR), *front(1), "--size", "300x100", "--bond-radius", 0.1
    )
    assert (index[:, 145] == 0).sum() == (index[:, 155] == 1).sum() == 20
    assert depth[50, 140] == pytest.approx(49.9, abs=1e-3)
    assert (albedo[50, 145].argmax(), albedo[50, 155].argmax()) == (0, 2)
    sticks = orbray.picture("a.xyz", *front(1), "--size", "300x100", "--style", "sticks")
    assert sticks[..., 3].sum() / 1e4 == pytest.approx(1.4 * 0.4 + np.pi * 0.04, rel=0.005)


@pytest.mark.parametrize(
    ("apart", "flags", "bonded"), [(1.8, [], True), (1.85, [], False), (1.85, ["--bond-cutoff", 2], True)]
)
def test_bonds_by_distance(orbray, apart, flags, bonded):
    orbray.write("a.xyz", f"2\n\nO {-apart / 2} 0 0\nN {apart / 2} 0 0\n")
    assert orbray.picture("a.xyz", *front(1), *flags)[36, 48, 3] == bonded


def test_a_bond_through_a_wall_is_two_stubs(orbray):
    head = "title\n\n2 atoms\n1 atom types\n1 bonds\n1 bond types\n0 10 xlo xhi\n-5 5 ylo yhi\n-5 5 zlo zhi\n"
    orbray.write("a.data", head + "\nAtoms # bond\n\n1 1 1 9 0 0\n2 1 1 11 0 0\n\nBonds\n\n1 1 1 2\n")
    flags = ["a.data", "--style", "sticks", "--bond-radius", 0.4, "--no-cell", "--size", "200x10", *front(1, (10, 0))]

    def covered(*more):
        return list(np.flatnonzero(orbray.picture(*flags, *more)[5, 5::10, 3]))

    assert covered() == [9, 10]
    assert covered("--wrap") == [0, 9]
    assert covered("--wrap", "--replicate", "2x1x1") == [0, 9, 10, 19]


def test_the_cell_shows_and_casts_no_shadow(orbray, dump):
    flags = [dump, "--radius", 0.3, "--no-legend", "--position", "9,-12,8", "--look-at", "2,2,2", "--size", "300x300"]
    plain = orbray.picture(*flags, "--no-cell")
    framed = orbray.picture(*flags)
    changed = np.abs(framed - plain).max(axis=-1) > 1e-3
    assert 0.005 < changed.mean() < 0.05
    assert (framed[..., 3] >= plain[..., 3]).all()


def test_opacity_lets_light_through(orbray, ball):
    flags = [ball, "--opacity", 0.3, "--color", "black", *WHITE_SKY, "--spp", 64]
    assert orbray.picture(*flags, "--zoom", 3)[..., 3].mean() == pytest.approx(0.3, abs=0.003)
    sun = ["--set", "environment.color=black", "--set", "lights=[{direction: z, angle: 0}]"]
    ground = ["--set", "planes=[{point: [0, 0, -3], color: white}]", "--position", "0,0,-2", "--look-at", "0,0,-3"]
    assert orbray.picture(*flags, *sun, *ground)[..., 0].mean() == pytest.approx(0.7, abs=0.003)


def test_a_shadow_floor_shows_only_the_shadow(orbray, ball):
    picture = orbray.picture(ball, "--floor", "shadow", "--zoom", 0.5)
    shadow = orbray.passes(ball, "--floor", "shadow", "--zoom", 0.5, "--filter", "box")[3] < 0
    far = np.ones_like(shadow)
    far[15:57, 27:69] = False
    assert picture[far][:, :3].max() == 0
    assert picture[shadow][:, 3].sum() > 50
    assert picture[[0, -1], :, 3].max() == picture[:, [0, -1], 3].max() == picture[:12, :, 3].max() == 0


def test_outlines_follow_edges_and_keep_the_silhouette(orbray):
    scene = orbray.write("a.yaml", "layers: [{color: white, spheres: [[0, 0, 0, 2], [0, -6, 0, 1]]}]")
    picture = orbray.picture(scene, *front(5), "--size", "200x200", "--shading", "flat", "--outline-width", 3)
    distance = np.hypot(*(np.indices((200, 200)) - 99.5))
    for low, high, level in [(0, 35, 1), (38.3, 39.2, 0.01), (41, 75, 1), (78.3, 79.2, 0.01)]:
        assert picture[(low <= distance) & (distance < high)][:, 0] == pytest.approx(level, abs=0.02)
    assert picture[distance > 81].max() == 0


def test_ambient_occlusion_darkens_only_what_is_hemmed_in(orbray, ball, dump):
    alone = orbray.picture(ball, "--shading", "ao", "--color", "white")
    packed = orbray.picture(dump, "--shading", "ao", "--color", "white", "--no-cell")
    assert alone[36, 48, 0] == pytest.approx(1, abs=0.002)
    assert np.percentile(packed[packed[..., 3] == 1][:, 0], 10) < 0.45


@pytest.mark.parametrize("material", ["glossy", "glass"])
def test_a_million_coincident_centres_look_like_the_largest(orbray, material):
    pile = np.zeros((1_000_000, 4))
    pile[:, 3] = np.random.RandomState(1).uniform(0.5, 1, len(pile))
    pile[:2] = [(3, 0, 0, 0.75), (0, 0, 0, 1)]
    np.save(orbray.folder / "pile.npy", pile)
    np.save(orbray.folder / "two.npy", pile[:2])
    look = ["--columns", "x,y,z,radius", "--color", "red", "--material", material, "--floor", "none", *front(8)]
    piled = orbray.picture("pile.npy", *look)
    assert "999998 spheres share their centre" in orbray.said
    assert abs(piled - orbray.picture("two.npy", *look)).mean() < 1e-4
