"""What a picture takes from the walls of the cell and from other frames: whole, center, align, average, overlay,
trails and displacement. Most tests compare a picture with that of a file which holds the right answer."""

import gzip
import json

import numpy as np
import pytest
from conftest import front
from peptides import HELIX, along_x, atom_line, moved, pdb, peptide, sheet
from trajectories import SMALL, contents, drifting, dump_frame

TILTED = np.array([[30.0, 0, 0], [0, 30, 0], [15, 15, 21.2132]])
CRYST1 = "CRYST1   30.000   30.000   30.000  60.00  60.00  90.00 P 1           1\n"
DUMP_VIEW = [*front(14, (5, 5)), "--radius", 0.4, "--no-cell", "--color", "red"]


def depth(orbray, *arguments):
    return np.minimum(orbray.passes(*arguments, "--spp", 1, "--floor", "none")[0], 1e3)


def assert_alike(orbray, arguments, expected, shared):
    """The two differ by no more than the rounding of a file's coordinates can explain."""
    ours, theirs = depth(orbray, *arguments, *shared), depth(orbray, *expected, *shared)
    assert (theirs != theirs[0, 0]).sum() > 10
    assert (np.abs(ours - theirs) > 0.05).sum() <= 3


def counted(orbray, *arguments):
    return json.loads(orbray.run("--size", "8x8", *arguments, "--spp", 1, "--json", "-o", "a.png").stdout)["spheres"]


def wrapped(chain):
    inverse = np.linalg.inv(TILTED)
    return [{name: (point @ inverse % 1) @ TILTED for name, point in residue.items()} for residue in chain]


def turn(degrees):
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[c, -s, 0], [s, c, 0], [0, 0, 1]]) @ np.array([[1, 0, 0], [0, c, -s], [0, s, c]])


def models(*texts):
    return "".join(f"MODEL     {i:4}\n{text}ENDMDL\n" for i, text in enumerate(texts, 1))


def helix():
    return along_x(peptide([HELIX] * 12))


def dump(orbray, name, *frames, columns="id type x y z"):
    return orbray.write(name, "".join(dump_frame(i, rows, columns) for i, rows in enumerate(frames)))


def tumbling(orbray, count=6):
    chains = [moved(helix(), turn(25 * i), np.array([7.0 * i, 2, 1])) for i in range(count)]
    return orbray.write("run.pdb", CRYST1 + models(*(pdb(wrapped(chain)) for chain in chains)))


@pytest.mark.parametrize("style", ["cartoon", "sticks"])
def test_whole_mends_a_chain_in_a_tilted_cell(orbray, style):
    chain = moved(helix(), turn(20), np.array([10.0, 7, 5]))
    broken, right = orbray.write("a.pdb", CRYST1 + pdb(wrapped(chain))), orbray.write("b.pdb", pdb(chain))
    assert pdb(wrapped(chain)) != pdb(chain)
    assert_alike(orbray, [broken, "--whole"], [right], ["--style", style, "--no-cell", *front(24, (10, 5))])


def test_whole_keeps_a_complex_together_with_its_ion(orbray):
    strands = [moved(strand, np.eye(3), np.array([20.0, 15, 10])) for strand in sheet(parallel=False)]
    ion = strands[0][3]["CB"] + np.array([0, 3.0, 0]) * np.sign(strands[0][3]["CB"][1] - 15)

    def text(shift):
        zinc = atom_line(900, "ZN", "ZN", "A", 90, ion - shift, "HETATM")
        return CRYST1 + pdb(strands[0], moved(strands[1], np.eye(3), shift)) + zinc

    apart, together = orbray.write("a.pdb", text(TILTED[2])), orbray.write("b.pdb", text(np.zeros(3)))
    assert_alike(orbray, [apart, "--whole"], [together], ["--style", "spacefill", "--no-cell", "--view", "30,20"])


@pytest.mark.parametrize("source", ["bonds", "mol", "cutoff"])
def test_whole_mends_a_polymer_that_is_longer_than_half_the_cell(orbray, source):
    def rows(side):
        return [(i + 1, 1, 1, (6.5 + 0.8 * i) % side, 5, 5 + 0.1 * i) for i in (3, 0, 6, 1, 5, 2, 4, 7, 8)]

    name = dump(orbray, "a.dump", rows(10), columns=f"id {'mol' if source == 'mol' else 'q'} type x y z")
    if source == "bonds":
        head = "\n9 atoms\n8 bonds\n1 atom types\n1 bond types\n" + "".join(f"0 10 {a}lo {a}hi\n" for a in "xyz")
        atoms = "".join(f"{row[0]} 0 1 {row[3]} {row[4]} {row[5]}\n" for row in rows(10))
        bonds = "".join(f"{i} 1 {i} {i + 1}\n" for i in range(1, 9))
        name = orbray.write("a.data", f"LAMMPS data\n{head}\nAtoms # bond\n\n{atoms}\nBonds\n\n{bonds}")
    flags = ["--bond-cutoff", 0.9] if source == "cutoff" else []
    right = dump(orbray, "b.dump", rows(100), columns="id mol type x y z")
    assert_alike(orbray, [name, "--whole", *flags], [right], [*DUMP_VIEW, "--style", "spacefill"])


def test_an_endless_network_stays_as_it_is(orbray):
    name = dump(orbray, "a.dump", [(i + 1, 1, (7 * i + 0.5) % 10, 5, 5) for i in range(10)])
    assert_alike(orbray, [name, "--whole", "--bond-cutoff", 1.1], [name], [*DUMP_VIEW, "--style", "spacefill"])


def test_wrap_moves_whole_molecules_by_their_centres(orbray):
    outside = dump(orbray, "a.dump", [(1, 1, 1, 19.6, 5, 5), (2, 1, 1, 21, 5, 5)], columns="id mol type xu yu zu")
    inside = dump(orbray, "b.dump", [(1, 1, -0.4, 5, 5), (2, 1, 1, 5, 5)])
    assert_alike(orbray, [outside, "--whole", "--wrap"], [inside], DUMP_VIEW)


def test_center_finds_a_selection_across_a_wall_and_wraps_the_rest(orbray):
    name = dump(orbray, "a.dump", [(1, 1, 9, 5, 1), (2, 1, 2, 5, 1), (3, 2, 7, 5, 8)])
    right = dump(orbray, "b.dump", [(1, 1, 3.5, 5, 5), (2, 1, 6.5, 5, 5), (3, 2, 1.5, 5, 2)])
    assert_alike(orbray, [name, "--center", "type == 1"], [right], DUMP_VIEW)


def test_a_membrane_is_centred_only_across_itself(orbray):
    def layer(z):
        return [(1 + x + 5 * y, 1, 2 * x + 0.7, 2 * y + 0.4, z) for x in range(5) for y in range(5)]

    name, right = dump(orbray, "a.dump", layer(9)), dump(orbray, "b.dump", layer(5))
    assert_alike(orbray, [name, "--center", "all"], [right], DUMP_VIEW)


@pytest.mark.parametrize("selection", ["name CA", "ss == helix"])
def test_align_brings_a_tumbling_molecule_back_to_the_first_frame(orbray, selection):
    name = tumbling(orbray)
    shared = ["--whole", "--center", "protein", "--style", "cartoon", "--no-cell", *front(24, (22, 10))]
    assert_alike(orbray, [name, "--align", selection, "--frame", 5], [name], shared)


def test_align_matches_by_id_and_turns_velocities(orbray):
    points = np.random.RandomState(1).uniform(-2, 2, (6, 3))
    frames = [[(i + 1, 1, *(5 + m @ points[i]), *m[:, 0]) for i in range(6)] for m in (np.eye(3), turn(140))]
    name = dump(orbray, "a.dump", frames[0], frames[1][::-1], columns="id type x y z vx vy vz")
    select = "displacement < 1e-9 and vx > 0.999999"
    assert counted(orbray, name, "--align", "id < 5", "--frame", 1, "--select", select) == 6


@pytest.mark.parametrize(("frame", "x"), [(0, 8.5), (1, 9.5), (3, 3)])
def test_average_is_the_mean_of_the_frames_around_and_crosses_walls(orbray, frame, x):
    name = dump(orbray, "a.dump", *([(1, 1, at, 5, 5)] for at in (8, 9, 1.5, 4.5)))
    assert counted(orbray, name, "--average", 3, "--frame", frame, "--select", f"abs(x - {x}) < 1e-9") == 1


def test_an_overlay_is_its_frames_drawn_apart(orbray):
    chains = [moved(helix(), turn(8 * i), np.array([0.3 * i, 0, 0.9 * i])) for i in range(3)]
    name = orbray.write("nmr.pdb", models(*map(pdb, chains)))
    files = [orbray.write(f"{i}.pdb", pdb(chain)) for i, chain in enumerate(chains)]
    for style in ("cartoon", "trace", "sticks"):
        apart = [word for file in files for word in ("--add", file, "--style", style)][1:]
        assert_alike(orbray, [name, "--overlay", "all", "--style", style], apart, front(20))
    near = ["--select", "within 1.6 of (name CA and resid 5)"]
    assert counted(orbray, name, "--overlay", "::-2", *near) == 2 * counted(orbray, name, *near)
    assert counted(orbray, name, "--overlay", "1:", "--select", "frame == 2") == counted(orbray, name)


def test_no_polar_contact_joins_two_frames_of_an_overlay(orbray):
    waters = [atom_line(i + 1, "O", "HOH", "A", i + 1, (2.8 * i, 0, 0), "HETATM") for i in range(2)]
    both, apart = orbray.write("a.pdb", "".join(waters)), orbray.write("b.pdb", models(*waters))
    look = ["--style", "sticks", *front(3, (1.4, 0))]
    assert_alike(orbray, [apart, "--overlay", "all", "--hbonds"], [both], look)
    assert (depth(orbray, both, "--hbonds", *look) != depth(orbray, both, *look)).sum() > 10


def test_an_overlay_does_not_join_the_end_of_one_frame_to_the_start_of_the_next(orbray):
    chain = helix()
    name = orbray.write("a.pdb", models(pdb(chain[:6]), pdb(chain[6:])))
    apart = orbray.write("b.pdb", pdb(chain[:6], chain[6:]))
    assert_alike(orbray, [name, "--overlay", "all"], [apart], ["--style", "trace", *front(12)])


@pytest.mark.parametrize(
    ("columns", "last", "distance"),
    [
        ("x y z", (1, 5, 5), 2),
        ("xu yu zu", (21, 5, 5), 12),
        ("x y z ix iy iz", (1, 5, 5, 2, 0, 0), 12),
        ("x y z xu yu zu", (1, 5, 5, 21, 5, 5), 12),
    ],
)
def test_displacement_follows_ids_through_walls(orbray, columns, last, distance):
    def row(number, x):
        return (number, 1, x, 5, 5, *((0, 0, 0) if "ix" in columns else (x, 5, 5)))[: 2 + len(last)]

    frames = [row(1, 9), row(2, 3)], [row(3, 4), row(2, 3), (1, 1, *last)]
    name = dump(orbray, "a.dump", *frames, columns=f"id type {columns}")
    select = f"(id == 1 and abs(displacement - {distance}) < 1e-9) or displacement == 0"
    assert counted(orbray, name, "--frame", 1, "--select", select) == 2


@pytest.mark.parametrize(
    ("columns", "xs", "flags"), [("x y z", (6, 7, 8, 9, 1), []), ("xu yu zu", (6, 7, 8, 9, 11), ["--wrap"])]
)
def test_a_trail_is_as_long_as_asked_and_stops_at_a_wall(orbray, columns, xs, flags):
    name = dump(orbray, "a.dump", *([(1, 1, x, 5, 5)] for x in xs), columns=f"id type {columns}")
    picture = orbray.picture(name, *flags, "--frame", -1, "--trails", 3, *DUMP_VIEW, "--size", "140x140")
    covered = picture[69:71, :, 3].max(axis=0) > 0.2
    assert [bool(covered[int(10 * (x + 2))]) for x in (0.2, 1, 3, 6.5, 7.3, 9.8, 10.5)] == [1, 1, 0, 0, 1, 1, 0]
    red, green = picture[69, 105, :2]
    assert red > 3 * green


def test_a_trail_between_frames_slides_along_the_path(orbray):
    def run(name, start):
        return dump(orbray, name, *([(1, 1, start + 1.5 * i, 5, 2 + i + 2 * (start - 1) / 3)] for i in range(4)))

    flags = ["--trails", 2, *DUMP_VIEW, "--size", "140x140", "--spp", 16, "--background", "transparent"]
    orbray.run(run("a.dump", 1), *flags, "--between", 1, "--floor", "none", "-o", "f%d.npy")
    right = orbray.picture(run("b.dump", 1.75), *flags, "--frame", 2, "--floor", "none")
    assert np.abs(np.load(orbray.folder / "f5.npy") - right)[..., 3].max() < 0.4


EVERYTHING = [
    "--center",
    "type == 1",
    "--align",
    "id < 20",
    "--average",
    3,
    "--trails",
    2,
    "--color-by",
    "displacement",
]


def test_a_picture_is_the_same_in_a_shard_from_a_saved_scene_and_from_a_pipe(orbray):
    text = drifting(7)
    (orbray.folder / "a.dump.gz").write_bytes(gzip.compress(text.encode()))
    flags = [*EVERYTHING, *SMALL, "--between", 1, "--motion-blur", "--blur-steps", 2]
    orbray.run("a.dump.gz", *flags, "--save-scene", "a.yaml", "-o", "all/%d.png")
    for shard in range(3):
        orbray.run("a.dump.gz", *flags, "--shard", f"{shard}/3", "-o", "shards/%d.png")
    assert contents(orbray.folder / "shards") == contents(orbray.folder / "all")
    orbray.run("a.yaml", "-o", "saved/%d.png")
    assert contents(orbray.folder / "saved") == contents(orbray.folder / "all")

    fixed = [
        *EVERYTHING,
        *SMALL,
        *front(14, (5, 5)),
        "--radius",
        0.4,
        "--range",
        "0:5",
        "--no-cell",
        "--passes",
        "depth",
    ]
    orbray.run("-", *fixed, "--frames", "2::2", "-o", "pipe/%d.npy", input=text)
    orbray.run("a.dump.gz", *fixed, "--frames", "::-1", "-o", "back/%d.npy")
    for frame in (2, 4, 6):
        piped, backward = (np.load(orbray.folder / way / f"{frame}.depth.npy") for way in ("pipe", "back"))
        assert np.allclose(piped, backward, atol=1e-2)


def test_jobs_that_share_a_file_get_the_pictures_that_each_would_alone(orbray):
    """Frames in memory pass from job to job, as they do from load to load in the window."""
    orbray.write("a.dump", drifting(7))
    jobs = ""
    for i, (frame, average) in enumerate([(5, 3), (4, 3), (6, 3), (6, 2)]):
        layer = f"{{file: a.dump, center: type == 1, align: id < 20, average: {average}, trails: 2}}"
        orbray.write(f"{i}.yaml", f"frame: {frame}\nlayers: [{layer}]\n")
        orbray.run(f"{i}.yaml", *SMALL, "-o", f"alone{i}.npy")
        jobs += f"  - {{input: {i}.yaml, output: job{i}.npy}}\n"
    orbray.run("batch", orbray.write("jobs.yaml", f"jobs:\n{jobs}"), *SMALL)
    for i in range(4):
        assert np.array_equal(*(np.load(orbray.folder / f"{way}{i}.npy") for way in ("alone", "job")))


def test_resume_sees_a_change_in_a_frame_that_is_not_shown(orbray):
    def resumed(first):
        name = dump(orbray, "a.dump", *([(1, 1, x, 5, 5)] for x in (first, 4, 5)))
        orbray.run(name, "--frame", 2, "--trails", 2, *DUMP_VIEW, *SMALL, "--resume", "-o", "a.png")
        return (orbray.folder / "a.png").read_bytes()

    assert resumed(3) != resumed(2)


def test_show_and_grids_take_the_same_frames(orbray):
    name = tumbling(orbray, 2)
    flags = ["--whole", "--align", "name CA", "--frame", 1, "--style", "spacefill"]
    still = "displacement < 0.01"
    atoms = counted(orbray, name)
    assert counted(orbray, name, *flags, "--select", still, "--show", still) == 2 * atoms
    assert counted(orbray, name, name, "--grid", "2x1", *flags, "--select", still, "--size", "64x32") == 2 * atoms


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--whole"], "whole needs bonds, elements or a column 'mol'"),
        (["--center", "type == 9"], "center matches none of the 40 particles"),
        (["--align", "id < 3"], "align needs three particles, and the first frame has 2"),
        (["--align", "colour == 1"], "colour"),
        (["--overlay", "5:"], "overlay selects no frame"),
        (["--overlay", "all", "--replicate", "2x1x1"], "cannot be replicated"),
    ],
)
def test_refusals(orbray, flags, message):
    assert message in orbray.refusal(orbray.write("a.dump", drifting(2)), *flags)


def test_a_grid_is_not_moved(orbray):
    axes = "2 1 0 0\n2 0 1 0\n2 0 0 1\n"
    name = orbray.write("a.cube", f"a\nb\n1 0 0 0\n{axes}1 1 0 0 0\n" + "0 1\n" * 4)
    assert "center applies to particles, and this file holds a grid" in orbray.refusal(name, "--center", "all")


def test_a_layer_with_no_file_has_no_frames(orbray, ball):
    assert "a layer that reads a file" in orbray.refusal(ball, "--trails", 2)
