"""--fit, --tag, --hbonds and --distance."""

import numpy as np
import pytest
from conftest import front
from peptides import HELIX, along_x, atom_line, pdb, peptide, unit

FLAT = ["--shading", "flat", "--no-outline"]
LIGAND = ["--show", "resname LIG", "--style", "sticks", "--color", "red"]
SMALL = ["--size", "160x120", "--spp", 2]


def hetero(residue, number, **atoms):
    lines = (
        atom_line(100 * number + i, name, residue, "L", number, point, "HETATM")
        for i, (name, point) in enumerate(atoms.items())
    )
    return "".join(lines)


def helix():
    return along_x(peptide([HELIX] * 18))


def behind_a_helix(orbray):
    """As seen along y. The ligand is a flat zigzag, in the plane of x and z."""
    atoms = {f"C{i}": (1.25 * i - 2.5, 7, 0.8 * (i % 2)) for i in range(5)}
    return [orbray.write("a.pdb", pdb(helix()) + hetero("LIG", 50, **atoms)), "--color", "blue"]


def redness(picture):
    """All but the ligand is pure blue."""
    return picture[..., 0]


def ink(orbray, *arguments):
    """Where the text is, which is drawn in green."""
    picture = orbray.png(*arguments, "--text-color", "lime", "--size", "480x360", "--spp", 1)
    return (picture[..., 1] - np.maximum(picture[..., 0], picture[..., 2]) > 100) & (picture[..., 3] > 128)


def contact(degrees, length):
    """The place of a partner of an atom at the origin whose bond points along -x, with that angle between them."""
    return length * np.array([-np.cos(np.radians(degrees)), 0, np.sin(np.radians(degrees))])


def carbonyl(at, outward=(1, 0, 0)):
    return hetero("LIG", 2, O1=at, C1=np.add(at, 1.22 * np.array(outward)))


def has_dashes(orbray, text, *flags):
    arguments = [orbray.write("a.pdb", text), "--style", "sticks", "--select", "all", *flags, *FLAT, *front(12), *SMALL]
    differs = (orbray.picture(*arguments) != orbray.picture(*arguments, "--hbonds")).any()
    assert differs == ("no polar contact" not in orbray.said)
    return differs


@pytest.mark.parametrize("style", ["cartoon", "trace", "spacefill", "surface"])
def test_a_fit_shows_all_of_a_ligand_that_was_hidden(orbray, style):
    scene = [*behind_a_helix(orbray), "--select", "protein", "--style", style, *LIGAND, *FLAT, *front(8)]
    alone = redness(orbray.picture("a.pdb", "--select", "resname LIG", *LIGAND[2:], *FLAT, *front(8))).sum()
    assert redness(orbray.picture(*scene, "--fit", "resname LIG", "--no-fade")).sum() < 0.9 * alone
    assert redness(orbray.picture(*scene, "--fit", "resname LIG")).sum() == pytest.approx(alone, rel=0.02)


def test_sticks_and_what_is_fitted_never_fade(orbray):
    for style, fit in [("sticks", "resname LIG"), ("cartoon", "all")]:
        scene = [*behind_a_helix(orbray), "--style", style, *LIGAND, *FLAT, *front(8), "--fit", fit]
        assert np.allclose(orbray.picture(*scene), orbray.picture(*scene, "--no-fade"), atol=1e-3)


def test_a_fit_fills_the_picture_and_faces_a_flat_ligand(orbray):
    scene = [*behind_a_helix(orbray), "--style", "cartoon", *LIGAND, *FLAT, "--fit", "resname LIG"]
    red = redness(orbray.picture(*scene)) > 0.5
    assert red.any(0).mean() > 0.6
    assert red.any(1).mean() > 0.19  # a stick alone, seen along the zigzag's plane, is under half of that


def test_a_fit_takes_any_particles(orbray, dump):
    near, far = (orbray.picture(dump, "--no-cell", *fit)[..., 3].mean() for fit in (["--fit", "id == 1"], []))
    assert near > 1.5 * far


@pytest.mark.parametrize(
    ("bond", "degrees", "length", "found"),
    [(1.43, 120, 2.8, True), (1.43, 120, 3.7, False), (1.43, 75, 2.9, False), (1.22, 120, 2.8, False)],
    ids=["hydroxyl", "too far", "behind the donor", "two carbonyls"],
)
def test_a_hydrogen_bond_needs_a_donor_that_is_near_and_faces_it(orbray, bond, degrees, length, found):
    at = contact(degrees, length)
    assert has_dashes(orbray, hetero("MOL", 1, O1=(0, 0, 0), C1=(-bond, 0, 0)) + carbonyl(at, unit(at))) == found


@pytest.mark.parametrize(("side", "found"), [(1, True), (-1, False)])
def test_a_hydrogen_in_the_file_must_point_at_the_acceptor(orbray, side, found):
    donor = hetero("MOL", 1, O1=(0, 0, 0), C1=(-1.43, 0, 0), H1=contact(110 * side, 0.96))
    assert has_dashes(orbray, donor + carbonyl(contact(115, 2.8))) == found


def test_contacts_join_layers_and_not_the_atoms_of_one(orbray):
    pair = hetero("MOL", 1, O1=(0, 0, 0), C1=(-1.43, 0, 0)) + carbonyl(contact(120, 2.8))
    text = pair + hetero("FAR", 3, C1=(0, 0, -5))
    assert has_dashes(orbray, text, "--select", "not resname LIG", *LIGAND)
    assert not has_dashes(orbray, text, "--select", "not resname FAR", "--show", "resname FAR", "--style", "sticks")


def test_a_metal_is_joined_to_its_ligand_in_another_layer(orbray):
    text = hetero("ZN", 1, ZN=(0, 0, 0)) + carbonyl((2.1, 0, 0))
    assert has_dashes(orbray, text, "--select", "resname ZN", *LIGAND)


def test_a_ligand_binds_the_backbone_of_a_cartoon(orbray):
    residues = helix()
    n = residues[1]["N"]
    outward = unit(unit(n - residues[0]["C"]) + unit(n - residues[1]["CA"]))
    text = pdb(residues) + carbonyl(n + 2.9 * outward, outward)
    assert has_dashes(orbray, text, "--style", "cartoon", "--zoom", 0.3)


def test_a_residue_has_one_tag_unless_its_atoms_differ(orbray):
    name = orbray.write("a.pdb", hetero("LIG", 7, C1=(-3, 0, 0), C2=(3, 0, 0), C3=(0, 0, 3)))
    one, three = (ink(orbray, name, *front(12), "--tag", tag).sum() for tag in ("{residue}{resid}", "LIG{id}"))
    assert 3.5 * one < three < 6 * one  # each has six characters in place of four


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        ("{x:.1f}", "1.2"),
        ("{x:+.2e}", "+1.23e+00"),
        ("{resid:03d}", "007"),
        ("{z:.1f}", "0.0"),
        ("{x}", "1.234"),
        ("%s {{resid}", "%s {7"),
    ],
)
def test_fields_are_filled_in(orbray, pattern, text):
    scene = [orbray.write("a.pdb", hetero("LIG", 7, C1=(1.234, 0, -0.01))), *front(12)]
    filled = ink(orbray, *scene, "--tag", pattern)
    assert filled.any()
    assert (filled == ink(orbray, *scene, "--tag", text)).all()


def test_a_caption_takes_a_format(orbray, ball):
    assert (ink(orbray, ball, "--caption", "{frame:03d}") == ink(orbray, ball, "--caption", "000")).all()


def test_tags_cover_neither_each_other_nor_the_ligand(orbray):
    """The atoms lie one behind another."""
    name = orbray.write("a.pdb", "".join(hetero("LIG", i + 1, C1=(0, 3 * i, 0)) for i in range(8)))
    scene = [name, "--style", "sticks", *front(12), "--tag", "MMMM"]
    all_tags = ink(orbray, *scene)
    assert all_tags.sum() >= 7.9 * ink(orbray, *scene, "--select", "resid 1").sum()
    assert not all_tags[178:182, 238:242].any()
    ink(orbray, *scene, "--text-size", 10)
    assert "there is no room for" in orbray.said


def test_a_distance_is_written_beside_its_dashes(orbray):
    name = orbray.write("a.pdb", hetero("LIG", 1, C1=(-2, 0, 0)) + hetero("LIG", 2, C1=(2, 3, 0)))
    scene = [name, "--style", "sticks", "--show", "all", "--style", "sticks", *front(12)]
    written = ink(orbray, *scene, "--distance", "resid 1 2")
    expected = ink(orbray, name, *front(12), "--select", "resid 1", "--style", "sticks", "--tag", "5.00 Å")
    assert written.sum() == pytest.approx(expected.sum(), abs=3)
    assert orbray.png(*scene, "--distance", "resid 1 2")[89:91, 100:140, 3].max() > 100


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--fit", "resid 999"], "fit matches none"),
        (["--fit", "resdi == 9"], "resdi"),
        (["--distance", "name CA"], "selects more"),
        (["--distance", "name CA and resid 1"], "selects only one"),
        (["--tag", "{resdi}"], "tag needs a column 'resdi'"),
        (["--tag", "{x:%n}"], "has no format"),
        (["--tag", "{name:.1f}"], "format to words"),
        (["--tag", "{id}", "--replicate", "9x1x1"], "at most 500 tags"),
    ],
)
def test_a_slip_is_named(orbray, flags, message):
    cell = "CRYST1   40.000   40.000   40.000  90.00  90.00  90.00 P 1\n"
    assert message in orbray.refusal(orbray.write("a.pdb", cell + pdb(helix())), *flags)


def whole_figure(orbray):
    scene = [*behind_a_helix(orbray), "--style", "cartoon", *LIGAND, "--tag", "{name}", "--fit", "resname LIG"]
    return [*scene, "--hbonds", "--distance", "resname LIG and name C0 C4", *SMALL]


def test_a_saved_scene_and_a_pipe_give_the_same_picture(orbray):
    name, *flags = whole_figure(orbray)
    orbray.run(name, *flags, "--save-scene", "a.yaml", "-o", "a.npy")
    orbray.run("a.yaml", "-o", "b.npy")
    orbray.run("-", *flags, "-o", "c.npy", input=(orbray.folder / name).read_text())
    assert len({(orbray.folder / f"{letter}.npy").read_bytes() for letter in "abc"}) == 1


def test_resuming_sees_a_changed_tag(orbray):
    scene = [*whole_figure(orbray), "--resume", "--json", "-o", "a.png"]
    orbray.run(*scene)
    assert not orbray.run(*scene).stdout
    orbray.write("a.pdb", (orbray.folder / "a.pdb").read_text().replace(" C2 ", " C7 "))
    assert "a.png" in orbray.run(*scene).stdout


def test_a_turntable_keeps_the_ligand_clear(orbray):
    scene = [*behind_a_helix(orbray), "--style", "spacefill", "--select", "protein", *LIGAND, *FLAT, *SMALL]
    orbray.run(
        *scene, "--background", "black", "--fit", "resname LIG", "--view", "180,0", "--turntable", 2, "-o", "f%d.npy"
    )
    back, front_side = (redness(np.load(orbray.folder / f"f{i}.npy")).sum() for i in (0, 1))
    assert front_side == pytest.approx(back, rel=0.05)


def test_each_panel_of_a_grid_has_its_tags(orbray):
    name = behind_a_helix(orbray)[0]
    tags = ink(orbray, name, name, "--grid", "2x1", "--labels", "[]", *LIGAND, "--tag", "MMMM", "--fit", "resname LIG")
    assert tags.any()
    assert (tags[:, :240] == tags[:, 240:]).all()
