"""Unit cells, polyhedra, cutoffs for pairs, views along the lattice, and coordination."""

import itertools
import json

import numpy as np
import pytest


def poscar(orbray, cell, species, name="POSCAR"):
    """`species` gives each symbol's places, in fractions of the cell."""
    cell = np.diag([cell] * 3) if np.isscalar(cell) else cell
    rows = [*cell, species, map(len, species.values()), ["Direct"], *itertools.chain(*species.values())]
    return orbray.write(name, "title\n1\n" + "".join(" ".join(map(str, row)) + "\n" for row in rows))


def perovskite(orbray, shift=0):
    """With a shift of 0.5, titanium is on the corners."""
    places = {"Sr": [[0, 0, 0]], "Ti": [[0.5, 0.5, 0.5]], "O": 0.5 - np.eye(3) / 2}
    return poscar(orbray, 3.9, {symbol: (np.array(at) + shift) % 1 for symbol, at in places.items()})


def report(orbray, *arguments):
    return json.loads(orbray.run(*arguments, "--size", "16x12", "--spp", 1, "--json", "-o", "a.png").stdout)


def spheres(orbray, *arguments):
    return report(orbray, *arguments)["spheres"]


def test_atoms_on_faces_are_repeated_and_bonds_completed(orbray):
    assert spheres(orbray, perovskite(orbray)) == 8 + 1 + 6
    assert spheres(orbray, "POSCAR", "--replicate", "2x1x1") == 12 + 2 + 11
    assert spheres(orbray, "POSCAR", "--no-pack-cell") == spheres(orbray, "POSCAR", "--wrap") == 5
    assert spheres(orbray, perovskite(orbray, 0.5), "--no-complete-bonds") == 1 + 8 + 12
    assert spheres(orbray, "POSCAR") == 1 + 8 + 12 + 8 * 3


def test_a_scene_of_the_first_release_keeps_its_atoms(orbray):
    perovskite(orbray)
    assert spheres(orbray, orbray.write("a.yaml", "version: 1\nlayers: [{file: POSCAR, style: sticks}]\n")) == 5


def test_molecules_are_whole(orbray):
    """The wall at x = 0 halves the first molecule, and cuts the second off its centre."""
    nitrogen = [[0.11, 0.2, 0.2], [0.89, 0.2, 0.2], [0.2, 0.7, 0.7], [0.98, 0.7, 0.7]]
    poscar(orbray, 5, {"N": nitrogen})
    assert spheres(orbray, "POSCAR") == spheres(orbray, "POSCAR", "--style", "spacefill") == 6
    assert spheres(orbray, "POSCAR", "--select", "x < 0") == 2


def test_a_slab_is_not_repeated_across_its_vacuum(orbray):
    assert spheres(orbray, poscar(orbray, np.diag([2.5, 2.5, 20]), {"Cu": [[0, 0, 0], [0.5, 0.5, 0.1]]})) == 5


def test_a_files_own_bonds_follow_the_repeated_atoms(orbray):
    head = (
        "t\n\n2 atoms\n1 bonds\n1 atom types\n1 bond types\n0 4 xlo xhi\n0 4 ylo yhi\n0 4 zlo zhi\n\nAtoms # bond\n\n"
    )
    orbray.write("a.data", head + "1 1 1 0.5 2 2\n2 1 1 3.5 2 2\n\nBonds\n\n1 1 1 2\n")
    flags = ["--pack-cell", "--style", "sticks", "--bond-radius", 0.2, "--no-cell", "--ortho", "--view", "front"]
    alpha = orbray.picture("a.data", *flags, "--set", "camera.height=7.2")[36, :, 3]
    assert alpha.sum() / 10 == pytest.approx(2 * 1.4, abs=0.15)


def test_a_polyhedron_is_complete_and_has_its_area(orbray):
    """Along an axis, an octahedron is a square whose diagonals are the cell's edge."""
    flags = [perovskite(orbray), "--polyhedra", "ti", "--select", "element == Ti", "--no-cell", "--view", "[100]"]
    flags += ["--no-legend", "--radius", 0.01, "--set", "camera.height=7.2"]
    assert report(orbray, *flags)["triangles"] == 8
    assert orbray.picture(*flags, "--polyhedra-opacity", 1)[..., 3].sum() / 100 == pytest.approx(3.9**2 / 2, rel=0.05)
    assert orbray.picture(*flags)[..., 3].sum() / 100 == pytest.approx(0.8 * 3.9**2 / 2, rel=0.1)


def test_polyhedra_with_square_faces_and_with_too_few_corners(orbray):
    assert report(orbray, perovskite(orbray, 0.5), "--polyhedra", "Sr")["triangles"] == 8 + 6 * 2
    orbray.picture("POSCAR", "--polyhedra", "Ti", "--bond-cutoff", 1)
    assert "8 of 8 atoms get no polyhedron" in orbray.said
    assert '"Tx"' in orbray.refusal("POSCAR", "--polyhedra", "Ti,Tx")


def with_coordination(orbray, number, *arguments):
    return spheres(orbray, *arguments, "--no-pack-cell", "--select", f"coordination == {number}")


def test_cutoffs_of_pairs(orbray):
    perovskite(orbray)
    assert with_coordination(orbray, 2, "POSCAR", "--bond-cutoff", "o-ti:2.2") == 3
    assert with_coordination(orbray, 12, "POSCAR", "--bond-cutoff", "[Ti-O:2.2, Sr-O:3]") == 1
    assert with_coordination(orbray, 14, "POSCAR", "--bond-cutoff", "Ti-Sr:3.5,2") == 1
    assert with_coordination(orbray, 4, "POSCAR", "--bond-cutoff", "Ti-O:0,auto") == 3
    assert "pairs such as" in orbray.refusal("POSCAR", "--bond-cutoff", "Ti:2", status=None)


def test_cutoffs_name_types_by_their_numbers(orbray, dump):
    assert with_coordination(orbray, 12, dump, "--bond-cutoff", "1-1:1.5") == 32
    assert (
        "ball-and-stick"
        not in orbray.run(
            dump, "--bond-cutoff", 1.1, "--color-by", "coordination", "--spp", 1, "--size", "200x150", "-o", "a.png"
        ).stderr
    )
    assert "coordination needs a bond_cutoff" in orbray.refusal(dump, "--color-by", "coordination")


def test_coordination_counts_every_image_in_a_small_tilted_cell(orbray):
    cell = np.array([[3, 0, 0], [2, 4, 0], [-1, 1, 9]])
    places = np.random.default_rng(1).uniform(-0.5, 1.5, (20, 3))
    images = np.array(list(itertools.product(range(-5, 6), repeat=3)))
    distances = np.linalg.norm((places[:, None, None] - places[None, :, None] + images) @ cell, axis=-1)
    counts = (distances < 3.3).sum(axis=(1, 2)) - 1
    poscar(orbray, cell, {"Ar": places})
    for number in np.unique(counts):
        flags = ["POSCAR", "--style", "spacefill", "--bond-cutoff", 3.3]
        assert with_coordination(orbray, number, *flags) == (counts == number).sum()


@pytest.mark.parametrize(
    "direction, view",
    [("[100]", "90,0"), ("[110]", "150,0"), ("[1 -1 0]", "60,0"), ("[11-20]", "150,0"), ("[0,0,1]", "0,90")],
)
def test_a_view_along_the_lattice(orbray, direction, view):
    poscar(
        orbray, np.array([[3, 0, 0], [-1.5, 1.5 * 3**0.5, 0], [0, 0, 4]]), {"B": [[0, 0, 0]], "N": [[0.2, 0.4, 0.5]]}
    )
    along = orbray.picture("POSCAR", "--view", direction)
    assert np.abs(along - orbray.picture("POSCAR", "--view", view, "--ortho")).mean() < 1e-3


def test_a_saved_scene_gives_the_same_picture(orbray):
    flags = ["--polyhedra", "Ti", "--bond-cutoff", "Ti-O:2.2,auto", "--view", "[112]", "--save-scene", "a.yaml"]
    assert np.array_equal(orbray.picture(perovskite(orbray, 0.5), *flags), orbray.picture("a.yaml"))


def test_what_needs_a_cell_says_so(orbray, ball):
    assert "needs a cell" in orbray.refusal(ball, "--view", "[110]")
    assert "needs a periodic cell" in orbray.refusal(ball, "--pack-cell")
    assert "lattice direction" in orbray.refusal(ball, "--view", "[000]", status=None)
