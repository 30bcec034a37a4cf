"""--add and --show give the same picture as the scene file that they stand for."""

import numpy as np
import pytest
from conftest import ROOT
from trajectories import SMALL, contents, drifting, lines

HELIX = ROOT / "scenes/helix.pdb"


@pytest.fixture(autouse=True)
def data(orbray, dump):
    orbray.write("run.dump", drifting(3))
    for number, name in enumerate(["wall9", "wall10", "wall11", "floor", "[x], y"]):
        orbray.write(f"{name}.csv", f"x,y,z,radius\n{number},-2,1,1\n")
    orbray.write("two.yaml", "layers: [a.dump, {file: floor.csv, translate: [0, 0, 3]}]")


def assert_stands_for(orbray, flags, layers, *more):
    scene = orbray.write("expected.yaml", f"layers: [{layers}]")
    assert np.array_equal(orbray.picture(*flags, *more), orbray.picture(scene, *more))


@pytest.mark.parametrize(
    "flags, layers",
    [
        ("a.dump --add floor.csv --opacity 0.3", "a.dump, {file: floor.csv, material: {opacity: 0.3}}"),
        ("--add floor.csv --color red a.dump", "a.dump, {file: floor.csv, color: red}"),
        ("a.dump --add=floor.csv", "a.dump, floor.csv"),
        (
            "a.dump --color-by z --add floor.csv --color red --add wall9.csv",
            "{file: a.dump, color_by: z}, {file: floor.csv, color: red}, wall9.csv",
        ),
        (
            "floor.csv --add a.dump --no-cell --type 1:color=red",
            "floor.csv, {file: a.dump, cell: false, types: [{name: 1, color: red}]}",
        ),
        (
            "two.yaml --color red --add wall9.csv --color blue",
            "{file: a.dump, color: red}, {file: floor.csv, translate: [0, 0, 3], color: red},"
            "{file: wall9.csv, color: blue}",
        ),
        (
            "two.yaml --show all --radius 2 --opacity 0.5",
            "a.dump, {file: floor.csv, translate: [0, 0, 3]},"
            "{file: floor.csv, translate: [0, 0, 3], radius: 2, material: {opacity: 0.5}}",
        ),
        (
            "a.dump --add floor.csv --set layers.*.color=red",
            "{file: a.dump, color: red}, {file: floor.csv, color: red}",
        ),
        ("a.dump --set layers.+=floor.csv --color red", "{file: a.dump, color: red}, {file: floor.csv, color: red}"),
        (
            "a.dump --select z<1 --color red --radius 0.2 --replicate 2x1x1 --scale 2 --rotate z,30 --translate 1,2,3 "
            "--show z>3 --show z==1.5 --color blue",
            "{<<: &data {file: a.dump, replicate: 2x1x1, scale: 2, rotate: [z, 30], translate: [1, 2, 3]},"
            " select: z<1, color: red, radius: 0.2},"
            "{<<: *data, select: z>3, cell: false}, {<<: *data, select: z==1.5, cell: false, color: blue}",
        ),
    ],
)
def test_flags_stand_for_layers(orbray, flags, layers):
    assert_stands_for(orbray, flags.split(), layers)


def test_show_copies_how_the_data_is_read(orbray):
    orbray.write("bare.txt", "1 0 0 0\n2 3 0 0\n")
    flags = ["bare.txt", "--columns", "kind,x,y,z", "--select", "kind == 1", "--show", "kind == 2"]
    layers = ", ".join(f"{{file: bare.txt, columns: 'kind,x,y,z', select: kind == {kind}}}" for kind in (1, 2))
    assert_stands_for(orbray, flags, layers)


def test_show_takes_the_spheres_of_a_scene_file(orbray, ball):
    assert lines(orbray.run(ball, "--show", "x < 1", "--json", "-o", "a.png"))[0]["spheres"] == 2


def test_a_name_stays_text(orbray):
    assert_stands_for(orbray, ["a.dump", "--add", "[x], y.csv"], "a.dump, {file: '[x], y.csv'}")


@pytest.mark.parametrize("series", [["wall*.csv"], ["wall10.csv", "wall11.csv", "wall9.csv"]])
def test_a_series_moves_with_the_frames_whoever_expands_its_pattern(orbray, series):
    for frame in range(3):
        layers = f"run.dump, {{file: wall{9 + frame}.csv, color: red}}"
        assert_stands_for(orbray, ["run.dump", "--add", *series, "--color", "red"], layers, "--frame", frame)
    assert len(lines(orbray.run("run.dump", "--add", *series, *SMALL, "--json", "-o", "f%d.png"))) == 3


def test_a_still_of_several_added_files_says_that_they_are_frames(orbray):
    orbray.picture("a.dump", "--add", "wall9.csv", "wall10.csv")
    assert "frames, and this picture shows the first" in orbray.said


@pytest.mark.parametrize("added", [["floor.csv"], ["floor.csv", "[x], y.csv"]])
def test_an_added_layer_has_a_file_for_all_panels_or_for_each(orbray, added):
    layers = f"{{files: [a.dump, run.dump]}}, {{files: {added}}}"
    assert_stands_for(orbray, ["a.dump", "run.dump", "--add", *added], layers, "--grid", "2x1")


def test_the_saved_scene_gives_the_same_picture(orbray):
    (orbray.folder / "saved").mkdir()
    flags = [HELIX, "--opacity", 0.2, "--show", "resid < 4", "--style", "sticks", "--add", "wall9.csv", "wall10.csv"]
    first = orbray.picture(*flags, "--scale", 3, "--save-scene", "saved/a.yaml")
    assert np.array_equal(first, orbray.picture("saved/a.yaml"))


def test_resume_notices_a_change_to_an_added_layer(orbray):
    def renders(*flags):
        return len(
            lines(orbray.run("a.dump", "--add", "floor.csv", *flags, *SMALL, "--resume", "--json", "-o", "a.png"))
        )

    assert [renders(), renders(), renders("--color", "red"), renders("--color", "red")] == [1, 0, 1, 0]
    orbray.write("floor.csv", "x,y,z,radius\n0,0,9,1\n")
    assert renders("--color", "red") == 1


def test_each_part_of_a_batch_begins_with_the_inputs_own_layers(orbray):
    jobs = """
    set: {add: floor.csv, color: red}
    jobs:
      - input: a.dump
        output: "{show}.npy"
        set: {select: z < 1, add: {file: wall9.csv, color: blue}}
        sweep: {show: {top: z > 3, gold: {select: z > 2, color: gold}}}
    """
    orbray.run(
        "batch", orbray.write("jobs.yaml", jobs), "--radius", 0.2, "--add", "wall11.csv", "--opacity", 0.5, *SMALL
    )
    before = "a.dump --select z<1 --radius 0.2 --add floor.csv --color red --add wall9.csv --color blue"
    for name, shown in [("top", "z>3"), ("gold", "z>2 --color gold")]:
        flags = f"{before} --add a.dump --no-cell --select {shown} --add wall11.csv --opacity 0.5"
        assert np.array_equal(np.load(orbray.folder / f"{name}.npy"), orbray.picture(*flags.split(), *SMALL))


@pytest.mark.parametrize(
    "flags, status, message",
    [
        ("a.dump --add floor.csv wall9.csv", 2, "not 'floor.csv' and 'wall9.csv'; give each layer an --add"),
        ("--add floor.csv a.dump", 2, "put the input before --add"),
        ("--add floor.csv", 2, "give a scene file or a data file"),
        ("a.dump --add floor.csv --color red wall9.csv", 2, "'wall9.csv' belongs to no flag"),
        ("a.dump --show type == 2", 2, "an expression in quotes"),
        ("a.dump --add --color red", 2, "--add needs a value"),
        ("a.dump --add two.yaml", 2, "--add: two.yaml is a scene file"),
        ("a.dump --add absent.csv", 1, "absent.csv: cannot open"),
        ("a.dump --add absent*.csv", 1, "no file matches"),
        ("a.dump --add floor.csv --color red --color-by z", 2, "--color and --color-by cannot both apply"),
        ("a.dump --spp 2 --add floor.csv --noise 0.01", 2, "--spp and --noise cannot both apply"),
        ("info a.dump --add floor.csv", 2, "--add does not apply to info"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(orbray, flags, status, message):
    before = contents(orbray.folder)
    assert message in orbray.refusal(*flags.split(), status=status)
    assert contents(orbray.folder) == before
