"""How double, triple and aromatic bonds are drawn, and flat formulas."""

import numpy as np
import pytest
from conftest import front

RING = [(1.4 * np.cos(turn), 0, 1.4 * np.sin(turn)) for turn in np.arange(6) * np.pi / 3]


def molfile(points, bonds):
    atoms = "".join(f"{x:10.4f}{y:10.4f}{z:10.4f} C\n" for x, y, z in points)
    links = "".join(f"{a:3}{b:3}{order:3}\n" for a, b, order in bonds)
    return f"\n\n\n{len(points):3}{len(bonds):3}  0  0  0  0  0  0  0  0999 V2000\n{atoms}{links}M  END\n$$$$\n"


def bent(order, neighbour=(-1.5, 0, 1.2)):
    """A bond along x, about the origin. Its neighbour's row comes first, so that a selection renumbers it."""
    return molfile([(9, 9, 9), neighbour, (-0.7, 0, 0), (0.7, 0, 0)], [(2, 3, 1), (3, 4, order)])


def cover(orbray, name, *flags):
    """Seen along y, at 40 pixels to the angstrom."""
    return orbray.picture(name, *front(4), "--size", "160x160", "--spp", 4, *flags)[..., 3] > 0.5


def lines_across(orbray, name, *flags):
    return np.count_nonzero(np.diff(cover(orbray, name, *flags)[:, 76].astype(int)) == 1)


@pytest.mark.parametrize("style", ["ball-and-stick", "sticks"])
@pytest.mark.parametrize("order", [1, 2, 3])
def test_a_bond_has_a_line_for_each_order_even_in_a_selection(orbray, style, order):
    assert lines_across(orbray, orbray.write("a.mol", bent(order)), "--style", style, "--select", "x < 5") == order


def test_the_lines_lie_in_the_plane_of_a_neighbour(orbray):
    assert lines_across(orbray, orbray.write("a.mol", bent(2, (-1.5, 1.2, 0)))) == 1


def test_copies_of_a_cell_keep_their_orders(orbray):
    atoms = "1 C1 -0.7 0 0 C.2\n2 C2 0.7 0 0 C.2\n3 C3 -1.5 0 1.2 C.3\n"
    text = f"@<TRIPOS>MOLECULE\na\n3 2\n@<TRIPOS>ATOM\n{atoms}@<TRIPOS>BOND\n1 1 2 2\n2 1 3 1\n"
    name = orbray.write("a.mol2", text + "@<TRIPOS>CRYSIN\n9 9 9 90 90 90 1 1\n")
    assert lines_across(orbray, name, "--replicate", "2x1x1", "--translate", "-9,0,0") == 2


@pytest.mark.parametrize("orders", [[4] * 6, [1, 2] * 3], ids=["aromatic", "kekule"])
def test_a_ring_of_sticks_has_its_extra_lines_inside(orbray, orders):
    name = orbray.write("a.mol", molfile(RING, [(i + 1, (i + 1) % 6 + 1, orders[i]) for i in range(6)]))
    extra = cover(orbray, name, "--style", "sticks") ^ cover(orbray, name, "--style", "sticks", "--no-bond-orders")
    radii = np.hypot(*(np.indices(extra.shape) - 79.5))[extra] / 40
    assert len(radii) > 300 and radii.max() < 1.1


def test_a_scene_saved_by_the_first_release_keeps_single_bonds(orbray):
    orbray.write("a.mol", bent(2))
    layers = "layers: [{file: a.mol, style: ball-and-stick}]\n"
    found = [lines_across(orbray, orbray.write("a.yaml", f"version: {version}\n{layers}")) for version in (1, 2)]
    assert found == [1, 2]


def test_a_flat_formula_looks_the_same_at_any_scale(orbray):
    bonds = [(i + 1, (i + 1) % 6 + 1, 1 + i % 2) for i in range(6)]
    files = [molfile([(scale * x, scale * z, 0) for x, _, z in RING], bonds) for scale in (0.5, 20)]
    small, large = (orbray.picture(orbray.write("a.mol", text))[..., 3] for text in files)
    assert "--view 0,90" in orbray.said or "--view top" in orbray.said
    assert np.abs(small - large).mean() < 0.01 and 0.1 < small.mean() < 0.5
