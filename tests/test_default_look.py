"""Each kind of data gets the picture that its field expects, and scenes of version 1 keep theirs."""

import json
import subprocess
import sys

import numpy as np
import pytest
from conftest import PROGRAM, ROOT, front
from PIL import Image

DATA = ROOT / "tests/data"
SAVED = ROOT / "tests/earlier-looks"
DRAFT = ["--size", "48x36", "--spp", 1]


def draw(orbray, *arguments):
    """The number of spheres, and what was said."""
    done = orbray.run(*arguments, *DRAFT, "--json", "-o", "a.png")
    return json.loads(done.stdout)["spheres"], done.stderr


def info(orbray, path):
    return json.loads(orbray.run("info", path, "--json").stdout)


def gro(orbray, atoms, side=9):
    """Each atom is its residue's number and name, its own name, and its x in angstrom."""
    rows = [
        f"{n:5}{residue:5}{name:>5}{i + 1:5}{x / 10:8.3f}   0.000   0.000\n"
        for i, (n, residue, name, x) in enumerate(atoms)
    ]
    return orbray.write("a.gro", f"test\n{len(rows)}\n{''.join(rows)}{side} {side} {side}\n")


def colours_along_x(orbray, path, places, *flags):
    albedo = orbray.passes(path, *front(72, (48, 0)), *flags)[2]
    return [tuple(albedo[36, x, :3].round(2)) for x in places]


def chain(x, last="CB"):
    return [(n, "ALA", name, x) for n in range(1, 41) for name in ("N", "CA", "C")] + [(40, "ALA", last, x)]


@pytest.mark.parametrize(
    "name, spheres, words",
    [
        ("vsite.pdb", 9, ["3 virtual sites are hidden", "ball-and-stick", "--radius vdw"]),
        ("martini.gro", 60, ["864 beads of water", "--radius 2.35", "--color-by chain"]),
        ("ca-only.pdb", 60, ["--style sticks --bonds backbone", "--color-by chain"]),
        ("water-name.gro.gz", 180, ["2700 atoms of water"]),
        ("opm.pdb.gz", 660, ["2514 DUM markers are hidden", "--view 30,12"]),
        ("typelabel.dump", 16, ["--color-by typelabel", "--legend"]),
        ("wall-bonds.xyz", 12, ["--cell", "--pack-cell --complete-bonds"]),
        ("sto.xyz", 15, ["--cell", "--ionic-bonds --pack-cell", "--legend", "--view 18,15"]),
    ],
)
def test_the_choices_suit_the_data(orbray, name, spheres, words):
    drawn, said = draw(orbray, DATA / name)
    assert drawn == spheres and [word for word in words if word not in said] == []
    assert draw(orbray, DATA / name, "--select", "all", "--no-pack-cell")[0] == info(orbray, DATA / name)["count"]


def test_names_give_the_right_elements(orbray):
    assert info(orbray, DATA / "cofactor.gro")["types"] == {"Co": 1, "N": 4}
    assert info(orbray, DATA / "martini.gro")["ranges"]["element"]["labels"] == ["X"]
    tungsten = gro(orbray, [(1, "W", "W", 0), (2, "W", "W", 2.7)], side=0.316)
    assert info(orbray, tungsten)["types"] == {"W": 2}


def test_chains_lipids_ligands_and_ions_are_told_apart_in_a_gro_file(orbray):
    lipids = [(50 + i, "POPC", "C12", 40) for i in range(1000)]
    others = [(2000, "LIG", "C1", 50), (2001, "NA", "NA", 60), (2002, "CL", "CL", 70)]
    path = gro(orbray, chain(20) + chain(30) + lipids + others)
    assert len(set(colours_along_x(orbray, path, range(20, 80, 10)))) == 6
    lipid, ligand = colours_along_x(orbray, path, (40, 50), "--no-tint-lipids")
    assert lipid == ligand


def test_a_chain_ends_at_its_terminal_oxygen(orbray):
    names = ["N", "CA", "OC1", "OC2"]
    atoms = [(n, "GLY", name, 4 * n + i) for n in (1, 2) for i, name in enumerate(names)] + [(3, "NA", "NA", 20)]
    assert info(orbray, gro(orbray, atoms))["ranges"]["chain"]["labels"] == ["A", "B", "none"]


@pytest.mark.parametrize("waters, spheres", [(5, 7), (40, 2)])
def test_water_is_hidden_about_a_solute_but_not_in_a_mixture(orbray, waters, spheres):
    atoms = [(1, "MOL", "C1", 0), (1, "MOL", "O1", 1.4)] + [(2 + i, "SOL", "OW", 4 + 3 * i) for i in range(waters)]
    assert draw(orbray, gro(orbray, atoms))[0] == spheres


@pytest.mark.parametrize("name, column", [("A", "chain"), ("c", "element"), ("LIG", "residue"), ("CB", "name")])
def test_a_type_is_looked_for_in_every_column_of_labels(orbray, name, column):
    flags = [DATA / "one-colour.gro", "--type", f"{name}:color=red"]
    albedo = orbray.passes(*flags)[2]
    assert f"--type-by {column}" in orbray.said
    assert ((albedo[..., 0] > 0.9) & (albedo[..., 1] < 0.1)).any()


def test_a_type_that_no_column_holds_is_refused(orbray):
    assert "'Q' applies to nothing" in orbray.refusal(DATA / "one-colour.gro", "--type", "Q:color=red")


@pytest.mark.parametrize("scene", sorted(SAVED.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_better_look_does_not_reach_a_scene_that_the_first_release_saved(orbray, scene):
    """Nor does it reach that scene when it is saved again, in the current version."""
    orbray.run(scene, "--device", "cpu", "--save-scene", "again.yaml", "-o", "a.png")
    orbray.run("again.yaml", "--device", "cpu", "-o", "b.png")
    assert "version: 2" in (orbray.folder / "again.yaml").read_text()
    then, now, again = (
        np.asarray(Image.open(path).convert("RGBa")).astype(int)
        for path in (scene.with_suffix(".png"), orbray.folder / "a.png", orbray.folder / "b.png")
    )
    assert abs(now - then).mean() < 0.15 and (now == again).all()


@pytest.mark.parametrize(
    "version, style, is_better",
    [("version: 1", "", True), ("version: 1", "sticks", False), ("", "sticks", False), ("version: 2", "sticks", True)],
)
def test_only_a_styled_layer_of_version_1_keeps_the_earlier_look(orbray, version, style, is_better):
    scene = orbray.write("a.yaml", f"{version}\nlayers: [{{file: {DATA / 'sto.xyz'}, style: {style or 'auto'}}}]\n")
    assert ("--ionic-bonds --pack-cell --complete-bonds" in draw(orbray, scene)[1]) == is_better


def test_a_contact_sheet_shows_pictures_and_refusals(orbray):
    files = [DATA / "sto.xyz", DATA / "refuse_bad_number.xyz"]
    command = [sys.executable, ROOT / "scripts/contact_sheet.py", *files, "--program", PROGRAM, "--width", "120"]
    subprocess.run(command, cwd=orbray.folder, check=True, capture_output=True)
    red, green, _ = np.asarray(Image.open(orbray.folder / "contact-sheet.png")).astype(int).transpose(2, 0, 1)
    assert (green - red)[:, :120].max() > 100 and (red - green)[:, 121:].max() > 100
