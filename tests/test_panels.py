"""Grids whose panels differ in frame, view or look."""

import re

import numpy as np
import pytest
from trajectories import dump_frame

PLAIN = ["--shading", "flat", "--no-outline", "--labels", "[]", "--no-legend", "--no-colorbar", "--no-cell"]


@pytest.fixture
def run(orbray):
    """Eight frames of two spheres along x. The first grows, and its value rises."""
    frames = (
        dump_frame(100 * i, [(1, 1, 1, 2, 2, 0.2 + 0.1 * i, i), (2, 1, 3, 2, 2, 0.2, 0)], "id type x y z radius v", 4)
        for i in range(8)
    )
    return orbray.write("a.dump", "".join(frames))


def panels(orbray, count, *flags):
    return np.split(orbray.png(*flags, "--size", f"{120 * count}x120"), count, axis=1)


def area(panel):
    return panel[..., 3].sum() / 255


def test_frames_fill_a_grid_at_one_scale_and_range(orbray, run):
    flags = [run, *PLAIN, "--view", "front", "--ortho", "--color-by", "v"]
    shown = panels(orbray, 3, *flags, "--frames", "1::3", "--grid", "3x1")
    areas = np.array([0.3, 0.6, 0.9]) ** 2 + 0.2**2
    assert [area(panel) / area(shown[0]) for panel in shown] == pytest.approx(areas / areas[0], rel=0.03)
    assert "--range 0:7" in orbray.said
    listed = panels(orbray, 3, *flags, *"--panel --frame 1 --panel --frame 4 --panel --frame -1".split())
    assert (np.array(listed) == shown).all()


def test_labels_are_filled_in_for_each_panel(orbray, run):
    flags = [run, "--panel", "--frame", 2, "--panel", "--frame", -1]
    assert (orbray.png(*flags) == orbray.png(*flags, "--labels", "frame 2,frame 7")).all()
    assert (orbray.png(*flags, "--labels", "{step:.1f}") == orbray.png(*flags, "--labels", "200.0,700.0")).all()
    assert (orbray.png(*flags, "--letters") != orbray.png(*flags)).any()


def test_files_stay_the_panels_of_a_movie(orbray, run):
    orbray.run(run, run, "--grid", "2x1", "--frames", ":3", "--size", "80x40", "--spp", 1, "-o", "f%d.png")
    assert len(list(orbray.folder.glob("f*.png"))) == 3


def test_views_differ_and_share_a_scale(orbray, run):
    front, side = panels(orbray, 2, run, *PLAIN, "--ortho", "--view", "front", "--panel", "--panel", "--view", "90,0")
    assert area(front) == pytest.approx(2 * area(side), rel=0.03)


def test_each_panel_has_its_own_look_and_cuts(orbray, run):
    flags = "--view front --ortho --color red --panel --panel --color blue --panel --clip 1,0,0,2".split()
    red, blue, cut = panels(orbray, 3, run, *PLAIN, *flags)
    assert red[red[..., 3] == 255][0].tolist() == [255, 0, 0, 255]
    assert blue[blue[..., 3] == 255][0].tolist() == [0, 0, 255, 255]
    assert area(red) == pytest.approx(2 * area(cut), rel=0.03)


def test_panels_of_one_column_share_its_range(orbray, run):
    orbray.png(run, "--color-by", "v", *"--panel --frame 1 --panel --frame 5 --radius 1 --panel --color-by x".split())
    assert re.findall(r"--range (\S+)", orbray.said) == ["0:5", "0:5", "1:3"]


def test_a_saved_scene_and_a_written_one_give_the_flags_picture(orbray, run):
    flags = "--tripod --panel --panel --frame 3 --view top --shading flat --panel --color-by x --arrows v,1,0".split()
    first = orbray.png(run, *flags, "--save-scene", "a.yaml")
    assert (orbray.png("a.yaml") == first).all()
    orbray.write(
        "b.yaml",
        "layers: [a.dump]\nannotations: {tripod: true}\npanels:\n- {}\n"
        "- {frame: 3, camera: {view: top}, shading: flat}\n- layers: [{color_by: x, arrows: [v, 1, 0]}]\n",
    )
    assert (orbray.png("b.yaml") == first).all()


def test_a_panel_can_name_its_own_file(orbray, run):
    orbray.write("b.csv", "x,y,z,radius\n2,2,2,0.4\n")
    orbray.write("a.yaml", "layers: [{file: a.dump, color: red}]\npanels: [{}, {layers: [b.csv]}]\n")
    two, one = panels(orbray, 2, "a.yaml", *PLAIN, "--view", "front", "--ortho", "--floor", "none")
    assert area(one) == pytest.approx(2 * area(two), rel=0.03)


def test_in_a_movie_a_panel_with_a_frame_stays_and_resume_sees_a_panels_change(orbray, run):
    def render(*more):
        flags = [
            run,
            *PLAIN,
            "--frames",
            "::7",
            "--background",
            "transparent",
            "--panel",
            "--frame",
            7,
            "--view",
            "top",
            "--panel",
            *more,
        ]
        return orbray.run(*flags, "--size", "240x120", "--spp", 8, "--resume", "-o", "f%d.npy").stderr

    render()
    first, last = (np.load(orbray.folder / f"f{i}.npy")[..., 3] for i in (0, 7))
    assert first[:, :120].sum() == pytest.approx(last[:, :120].sum(), rel=0.01)
    assert last[:, 120:].sum() > 5 * first[:, 120:].sum()
    assert "kept 2" in render()
    assert "kept" not in render("--zoom", 0.5)


def test_a_batch_takes_panels(orbray, run):
    orbray.write("jobs.yaml", "jobs: [{input: a.dump, output: job.png}]")
    flags = ["--size", "80x40", "--spp", 1, "--panel", "--color", "red", "--panel", "--frame", 2]
    orbray.run("batch", "jobs.yaml", *flags)
    orbray.run(run, *flags, "-o", "alone.png")
    assert (orbray.folder / "job.png").read_bytes() == (orbray.folder / "alone.png").read_bytes()


@pytest.mark.parametrize(
    "flags, message",
    [
        ("--frames : --grid 2x2", "frames selects 8"),
        ("--grid 1x1 --panel --panel", "no room for 2"),
        ("--panel --background black --panel", "before the first --panel"),
        ("--panel --show all", "before --panel"),
        ("--scale-bar --panel --panel --zoom 2", "one scale bar"),
        ("--turntable 1 --panel --panel --view top", "turntable"),
        ("--panel --view top --position 1,2,3", "cannot both apply"),
        ("--panel --frame 9", "no frame 9"),
        ("--letters", "letters are for"),
    ],
)
def test_what_cannot_be_drawn_is_refused(orbray, run, flags, message):
    assert message in orbray.refusal(run, "--size", "200x100", *flags.split(), status=None)
