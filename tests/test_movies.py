"""What the pictures of a movie show."""

import re
import subprocess

import numpy as np
import pytest
from conftest import front
from PIL import Image, ImageSequence
from trajectories import SMALL, contents, drifting, dump_frame, lines, probe

FLAT = ["--size", "100x100", "--spp", 16, "--shading", "flat", "--no-outline", "--no-cell", "--no-legend"]
FLAT += ["--background", "transparent", "--radius", 0.5, *front(10, (5, 5))]


@pytest.fixture
def run(orbray):
    return orbray.write("run.dump", drifting(7))


def pictures(orbray, *arguments, **options):
    orbray.said = orbray.run(*arguments, "-o", "out/f%03d.npy", **options).stderr
    found = {int(path.stem[1:]): np.load(path) for path in sorted((orbray.folder / "out").glob("f???.npy"))}
    for path in (orbray.folder / "out").iterdir():
        path.unlink()
    return found


def center(picture):
    """Of what is covered, as x and z of a FLAT picture."""
    alpha = picture[..., 3]
    rows, columns = np.indices(alpha.shape) + 0.5
    return np.array([(columns * alpha).sum() / alpha.sum() / 10, 10 - (rows * alpha).sum() / alpha.sum() / 10])


def area(picture):
    return picture[..., 3].sum() / 100


def frames_of(orbray, *frames, **options):
    return orbray.write("a.dump", "".join(dump_frame(10 * i, rows, **options) for i, rows in enumerate(frames)))


@pytest.mark.parametrize("text", [":", "2:5", "::3", "-2:", ":-5", "::-2", "5:1:-3", "1:100:4", "-100:2", "6:"])
def test_frames_are_a_python_slice(orbray, run, text):
    expected = list(range(7))[slice(*(int(part) if part else None for part in text.split(":")))]
    done = orbray.run(run, *SMALL, "--frames", text, "-o", "f%02d.png", "--json")
    assert [(line["frame"], line["output"]) for line in lines(done)] == [(i, f"f{i:02d}.png") for i in expected]
    listed = orbray.run(run, "--frames", text, "-o", "f%02d.png", "--dry-run").stdout.split()
    assert listed == [f"f{i:02d}.png" for i in expected]


@pytest.mark.parametrize(
    "arguments, status, words",
    [
        (["--frames", "5", "-o", "f%d.png"], 2, "START:STOP:STEP"),
        (["--frames", "::0", "-o", "f%d.png"], 2, "START:STOP:STEP"),
        (["--frames", "9:", "-o", "f%d.png"], 1, "selects nothing: there are 7"),
        (["--frames", ":", "-o", "f.png"], 2, "can hold only one"),
        (["--turntable", "4", "-o", "f.png"], 2, "can hold only one"),
        (["--frames", ":", "--frame", "1", "-o", "f%d.png"], 2, "cannot both apply"),
        (["-o", "f%d-%d.png"], 2, "two places"),
        (["-o", "f%d.mp4"], 2, "takes no number"),
        (["--background", "transparent", "-o", "f.mp4"], 2, "cannot be transparent"),
        (["--passes", "depth", "-o", "f.mp4"], 2, "no passes"),
        (["--motion-blur", "--noise", "0.01", "-o", "f%d.png"], 1, "fixed spp"),
        (["--turntable", "4", "--between", "2", "-o", "f%d.png"], 1, "need two frames"),
        (["-o", "~/f%d.png"], 1, "only a shell expands"),
        (["--shard", "2/2", "-o", "f%d.png"], 2, "I from 0"),
    ],
)
def test_what_cannot_be_done_is_refused(orbray, run, arguments, status, words):
    assert words in orbray.run(run, *arguments, status=status).stderr
    assert list(contents(orbray.folder)) == [run]


def test_a_pattern_is_not_a_c_format(orbray, run):
    orbray.run(run, *SMALL, "--frames", "3:4", "-o", "%s%n%x 100%% %3d%.png")
    assert (orbray.folder / "%s%n%x 100% 003%.png").exists()


def test_choices_are_made_once_from_the_first_middle_and_last_frames(orbray, run):
    orbray.run(run, *SMALL, "--color-by", "heat", "-o", "f%d.png", "--save-scene", "all.yaml")
    records = [Image.open(orbray.folder / f"f{i}.png").text["orbray"].splitlines() for i in range(7)]
    same = [[line for line in record if not line.startswith(("frame:", "#"))] for record in records]
    assert all(record == same[0] for record in same)
    assert "    range: [0, 7]" in same[0] and 'background: "#ffffff"' in same[0]
    orbray.run("all.yaml", "-o", "g%d.png")
    assert (orbray.folder / "g5.png").read_bytes() == (orbray.folder / "f5.png").read_bytes()
    seen = pictures(orbray, run, *SMALL, "--background", "transparent", "--no-cell", "--no-legend")
    assert seen[0][..., 3].any(0).sum() < 0.7 * seen[6][..., 3].any(0).sum()
    assert not any(picture[[0, -1], :, 3].any() or picture[:, [0, -1], 3].any() for picture in seen.values())


def test_colours_do_not_depend_on_the_order_of_rows_or_on_which_types_are_there(orbray):
    at = {"b": "2 5 5", "c": "5 5 5", "d": "8 5 5", "a": "5 5 8"}
    frames = ["bcd", "dcb", "d", "bcd", "adb", "cd", "cbd"]
    text = "".join(
        f"{len(names)}\nProperties=kind:S:1:pos:R:3\n" + "".join(f"{name} {at[name]}\n" for name in names)
        for names in frames
    )
    seen = pictures(orbray, orbray.write("a.xyz", text), *FLAT, "--color-by", "kind")
    assert all((picture[50, 80] == seen[0][50, 80]).all() for picture in seen.values())
    assert len({tuple(color) for color in (*seen[0][50, [20, 50, 80]], seen[4][20, 50])}) == 4
    assert orbray.said.count("no legend shows it") == 1


def test_a_movie_can_begin_with_nothing_and_select_nothing(orbray):
    name = frames_of(orbray, [], [(1, 1, 5, 5, 5)], [(1, 1, 5, 5, 1)], [(1, 1, 5, 5, 5)])
    seen = pictures(orbray, name, *FLAT, "--select", "z > 3", "--between", 1)
    assert [round(area(seen[i]), 1) for i in (0, 1, 2, 4, 6)] == [0, 0.2, 0.8, 0, 0.8]


def test_pictures_between_frames_match_by_id(orbray):
    name = frames_of(orbray, [(1, 1, 2, 5, 2), (2, 2, 2, 5, 8)], [(2, 2, 4, 5, 8), (1, 1, 6, 5, 2)])
    seen = pictures(orbray, name, *FLAT, "--between", 3, "--select", "type == 1")
    assert list(seen) == [0, 1, 2, 3, 4]
    np.testing.assert_allclose([center(picture) for picture in seen.values()], [(2 + i, 2) for i in seen], atol=0.02)


def test_models_whose_serial_numbers_count_on_are_matched_by_row(orbray):
    atom = "ATOM  {:5}  CA  ALA A   1    {:8.3f}   5.000   5.000  1.00  0.00           C\n"
    name = orbray.write("a.pdb", "".join(f"MODEL {i}\n{atom.format(i, 4 * i - 2)}ENDMDL\n" for i in (1, 2)))
    seen = pictures(orbray, name, *FLAT, "--style", "spacefill", "--between", 3)
    np.testing.assert_allclose([center(picture)[0] for picture in seen.values()], [2, 3, 4, 5, 6], atol=0.02)
    assert area(seen[2]) == pytest.approx(area(seen[0]), rel=0.02)


@pytest.mark.parametrize(
    "options, expected",
    [
        ({}, [8, 9, 0, 1, 2]),
        ({"walls": "ff pp pp"}, [8, 6.5, 5, 3.5, 2]),
        ({"columns": "id type xu yu zu"}, [8, 6.5, 5, 3.5, 2]),
    ],
)
def test_periodic_walls_are_crossed_the_short_way(orbray, options, expected):
    name = frames_of(orbray, [(1, 1, 8, 5, 5)], [(1, 1, 2, 5, 5)], **options)
    seen = pictures(orbray, name, *FLAT, *front(20, (5, 5)), "--between", 3)
    np.testing.assert_allclose([2 * center(picture)[0] - 5 for picture in seen.values()], expected, atol=0.05)


def test_particles_grow_and_shrink_as_they_come_and_go(orbray):
    name = frames_of(orbray, [(1, 1, 2, 5, 5), (7, 1, 5, 5, 9)], [(7, 1, 5, 5, 9), (9, 1, 8, 5, 5)])
    seen = pictures(orbray, name, *FLAT, "--between", 3)
    radii = [[np.sqrt(area(picture[30:, side]) / np.pi) for picture in seen.values()] for side in np.s_[:50, 50:]]
    np.testing.assert_allclose(radii, [np.linspace(0.5, 0, 5), np.linspace(0, 0.5, 5)], atol=0.02)


def test_values_and_captions_glide_between_frames(orbray):
    name = frames_of(orbray, *([(1, 1, 5, 5, 5, heat)] for heat in (0.5, 2.5, 1.5)), columns="id type x y z heat")
    look = [*FLAT, "--color-by", "heat", "--range", "0:3", "--no-colorbar"]
    seen = pictures(orbray, name, *look, "--between", 1)
    np.testing.assert_array_equal(seen[1][50, 50], seen[4][50, 50])
    stepped = pictures(orbray, name, *look, "--between", 1, "--caption", "{step}")
    np.testing.assert_array_equal(stepped[1], pictures(orbray, name, *look, "--between", 1, "--caption", "5")[1])


@pytest.mark.parametrize(
    "text, words",
    [
        (dump_frame(0, [(1, 1, 1, 1, 1), (1, 1, 2, 2, 2)]) + dump_frame(1, [(1, 1, 1, 1, 1)]), "the id 1"),
        ("1\n\nC 0 0 0\n2\n\nC 0 0 0\nC 2 0 0\n", "1 and 2 particles, and no column 'id'"),
    ],
)
def test_frames_that_cannot_be_matched_are_refused(orbray, text, words):
    said = orbray.run(orbray.write("a.txt", text), *SMALL, "--between", 1, "-o", "f%d.png", status=1).stderr
    assert "frames 0 and 1" in said and words in said


def test_motion_blur_spreads_a_particle_along_its_path(orbray):
    name = frames_of(orbray, [(1, 1, 1, 5, 5)], [(1, 1, 5, 5, 5)])
    seen = pictures(orbray, name, *FLAT, "--spp", 64, "--motion-blur")
    for picture, middle in zip(seen.values(), (2, 6), strict=True):
        np.testing.assert_allclose(center(picture), (middle, 5), atol=0.03)
        assert area(picture) == pytest.approx(np.pi / 4, rel=0.03)
        assert picture[50, 10 * middle, 3] == pytest.approx(0.5, abs=0.08)
    still = orbray.picture(name, *FLAT, "--spp", 64, "--frame", 0, "--motion-blur")
    np.testing.assert_allclose(still, seen[0], atol=0.05)


def test_a_pipe_gives_what_the_file_does(orbray, run):
    look = [*FLAT, "--between", 1, "--motion-blur", "--blur-steps", 2, "--spp", 2, "--color", "red", "--frames", "1::2"]
    from_file = pictures(orbray, run, *look)
    piped = pictures(orbray, "-", *look, input=drifting(7))
    assert list(piped) == list(from_file) == [2, 3, 6, 7, 10]
    for number, picture in piped.items():
        np.testing.assert_allclose(picture, from_file[number], atol=0.51)
        np.testing.assert_allclose(center(picture), center(from_file[number]), atol=0.01)
    shard = pictures(orbray, "-", *look, "--shard", "0/2", input=drifting(7))
    assert list(shard) == [2, 6, 10] and all((shard[number] == piped[number]).all() for number in shard)
    assert "pipe" in orbray.run("-", "--frames", "-2:", "-o", "f%d.png", input=drifting(7), status=2).stderr


def test_a_layer_of_one_frame_stands_still_and_a_grid_plays(orbray, run):
    orbray.write("wall.csv", "x,y,z\n1,5,1\n")
    scene = orbray.write("a.yaml", "layers: [wall.csv, run.dump]\n")
    seen = pictures(orbray, scene, *FLAT, "--floor", "none")
    assert len(seen) == 7 and all(picture[90, 10, 3] == 1 for picture in seen.values())
    orbray.write("short.dump", drifting(4, seed=2))
    assert len(pictures(orbray, run, "short.dump", "--grid", "2x1", "--size", "200x100", "--spp", 1)) == 4


def test_a_turntable_goes_round_once_and_crops_nothing(orbray):
    scene = orbray.write("a.yaml", "layers: [{spheres: [[0, -4, 0, 0.2], [0, 0, 0, 0.01], [0, 4, 1, 1]]}]\n")
    done = orbray.run(scene, *SMALL, "--turntable", 3, "-o", "f%d.png", "--json")
    assert [line["reused_tree"] for line in lines(done)] == [False, True, True]
    for lens in (["--ortho"], ["--fov", 50]):
        seen = pictures(orbray, scene, *SMALL, *lens, "--turntable", 20, "--background", "transparent", "--view", "0,0")
        assert not any(picture[[0, -1], :, 3].any() or picture[:, [0, -1], 3].any() for picture in seen.values())
        assert any(picture[:, :8, 3].any() for picture in seen.values())
    ball = orbray.write("b.yaml", "layers: [{spheres: [[8, 0, 5, 0.5]]}]\n")
    seen = pictures(orbray, ball, *FLAT, "--turntable", 4)
    np.testing.assert_allclose([center(picture)[0] for picture in seen.values()], [8, 5, 2, 5], atol=0.02)


def test_a_turntable_of_one_frame_is_that_of_frames_which_do_not_change(orbray):
    look = [*SMALL, "--color-by", "heat", "--floor", "shadow", "--clip", "0,0,1,5.5", "--tripod", "--turntable", 3]
    held = pictures(orbray, orbray.write("one.dump", drifting(1)), *look)
    played = pictures(orbray, orbray.write("three.dump", 3 * drifting(1)), *look, "--frames", "all")
    assert list(held) == [0, 1, 2] and all((held[number] == played[number]).all() for number in held)


def test_keyframes_are_met_smoothly(orbray):
    keys = [(0, 5), (4, 4), (12, 2)]
    frames = "".join(
        f"    - {{frame: {at}, camera: {{position: [{x}, -50, 5], look_at: [{x}, 0, 5]}}}}\n" for at, x in keys
    )
    scene = orbray.write("a.yaml", f"layers: [{{spheres: [[5, 0, 5, 0.5]]}}]\nmovie:\n  keyframes:\n{frames}")
    xs = np.array([center(picture)[0] for picture in pictures(orbray, scene, *FLAT).values()])
    np.testing.assert_allclose(xs[[0, 4, 12]], [5, 6, 8], atol=0.02)
    steps = np.diff(xs)
    assert len(xs) == 13 and (steps > 0).all() and abs(np.diff(steps)).max() < 0.2
    assert max(steps[0], steps[-1]) < 0.5 * steps[4]


def test_keyframed_views_and_clip_planes(orbray):
    scene = orbray.write(
        "a.yaml",
        "layers: [{spheres: [[3, 0, 0, 0.5]]}]\n"
        "camera: {orthographic: true, height: 10, look_at: [0, 0, 0]}\n"
        "movie:\n  keyframes:\n"
        "    - {frame: 0, camera: {view: [0, 0]}, clip: [[0, 0, 1, 0.5]]}\n"
        "    - {frame: 2, camera: {view: [360, 0]}, clip: [[0, 0, 2, -1]]}\n",
    )
    look = FLAT[: FLAT.index("--set")]
    seen = pictures(orbray, scene, *look, "--save-scene", "b.yaml")
    assert center(seen[0])[0] == pytest.approx(8, abs=0.02) and center(seen[1])[0] == pytest.approx(2, abs=0.02)
    np.testing.assert_allclose([area(picture) for picture in seen.values()], [np.pi / 4, np.pi / 8, 0], atol=0.02)
    np.testing.assert_array_equal(pictures(orbray, "b.yaml")[1], seen[1])


@pytest.mark.parametrize(
    "keys, words",
    [
        ("[{frame: 2}, {frame: 1}]", "later than"),
        ("[{camera: {zoom: 2}}]", "needs a frame"),
        ("[{frame: 0, clip: [[0, 0, 1, 0]]}, {frame: 1, clip: []}]", "0 clip planes"),
        ("[{frame: 0, clip: [[0, 0, 1, 0]]}, {frame: 1, clip: [[0, 0, -1, 0]]}]", "half way"),
        ("[{frame: 0, camera: {height: 2}}]", "orthographic camera only"),
    ],
)
def test_wrong_keyframes_are_refused(orbray, keys, words):
    scene = orbray.write("a.yaml", f"layers: [{{spheres: [[0, 0, 0, 1]]}}]\nmovie: {{keyframes: {keys}}}\n")
    said = orbray.run(scene, "-o", "f%d.png", status=1).stderr
    assert "a.yaml:2:" in said and words in said


@pytest.mark.parametrize("name", ["a.mp4", "a.webm", "a.GIF", '-y it\'s "a" $(b) 5%;c:d.mp4', "http:a.webm"])
def test_ffprobe_finds_every_frame(orbray, run, name):
    orbray.run(run, "--size", "65x49", "--spp", 2, "--fps", 10, "--between", 1, "-o", name)
    stream = probe(orbray.folder / name)
    assert (int(stream["nb_read_frames"]), stream["r_frame_rate"]) == (13, "10/1")
    assert (stream["width"], stream["height"]) == ((65, 49) if name.endswith("GIF") else (66, 50))
    assert {path.name for path in orbray.folder.iterdir()} == {run, name, f".{name}.orbray"}


@pytest.mark.parametrize("name", ["a.mp4", "a.webm", "a.gif"])
def test_a_movie_keeps_its_colours(orbray, name):
    scene = orbray.write("a.yaml", "layers: [{spheres: [[5, 5, 5, 1]], color: '#d04020'}]\n")
    orbray.run(scene, *FLAT, "--radius", 3, "--background", "white", "--turntable", 1, "-o", name)
    command = ["ffmpeg", "-v", "error", "-i", orbray.folder / name, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    picture = np.frombuffer(subprocess.check_output(command), np.uint8).reshape(100, 100, 3)
    np.testing.assert_allclose([picture[50, 50], picture[2, 2]], [(0xD0, 0x40, 0x20), (255, 255, 255)], atol=5)


def test_a_clear_gif_has_no_shadow_by_default(orbray):
    np.save(orbray.folder / "a.npy", np.random.RandomState(1).rand(300, 3))
    clear = ["a.npy", *SMALL, "--background", "transparent", "--turntable", 2]
    assert "--floor shadow" in orbray.run(*clear, "-o", "a.webm").stderr
    assert "--floor" not in orbray.run(*clear, "-o", "a.gif").stderr


def test_it_says_why_there_is_no_movie_to_speak_of(orbray, run):
    assert "only one picture" in orbray.run(run, *SMALL, "--frame", 1, "-o", "new/a.mp4").stderr
    assert "to join the movie" in orbray.run(run, *SMALL, "--shard", "0/2", "-o", "a.mp4").stderr
    said = orbray.run(run, *SMALL, "--resume", "-o", "a.mp4").stderr
    assert "only one picture" not in said and "to join" not in said


def test_what_stands_still_in_a_gif_keeps_its_colours(orbray):
    """The left half is the same in every picture, while the right runs through more colours than a palette holds."""
    grid = [(i, 1, 0.25 * (i % 40), 5, 0.25 * (i // 40)) for i in range(1600)]
    frames = [[(*row, row[0] % 797 if row[2] < 5 else 200 * k + row[0] % 97) for row in grid] for k in range(4)]
    orbray.write("a.dump", "".join(dump_frame(k, rows, "id type x y z heat") for k, rows in enumerate(frames)))
    look = ["--color-by", "heat", "--colormap", "turbo", "--no-colorbar", "--radius", 0.4, "--spp", 1]
    orbray.run("a.dump", *FLAT, *look, "-o", "a.gif")
    orbray.run("a.dump", *FLAT, *look, "-o", "f%d.png")
    with Image.open(orbray.folder / "a.gif") as gif:
        shown = np.array([np.asarray(picture.convert("RGB")) for picture in ImageSequence.Iterator(gif)])
    exact = np.array([np.asarray(Image.open(orbray.folder / f"f{k}.png").convert("RGB")) for k in range(4)])
    is_still = (exact == exact[0]).all((0, 3))
    assert len(np.unique(exact[0][is_still], axis=0)) > 100
    assert (shown[:, is_still] == shown[0, is_still]).all()
    assert np.abs(shown.astype(int) - exact).mean() < 3


def swelling(orbray, sizes):
    corners = [np.array(corner) - 0.5 for corner in np.ndindex(2, 2, 2)]
    rows = [[(i, 1, *(5 + size * corner)) for i, corner in enumerate(corners)] for size in sizes]
    text = "".join(dump_frame(k, frame) for k, frame in enumerate(rows))
    return [orbray.write("a.dump", text), *SMALL, "--radius", 0.3, "--no-cell", "--no-legend", "-o", "f%d.npy"]


@pytest.mark.parametrize("camera", [[], ["--ortho"], ["--turntable", 9, "--frames", "all"], ["--zoom", 0.9]])
def test_a_cropped_frame_is_told_with_the_zoom_that_mends_it(orbray, camera):
    def touches_the_edge():
        alphas = [np.load(orbray.folder / f"f{k}.npy")[..., 3] for k in range(5)]
        return any(alpha[[0, -1]].any() or alpha[:, [0, -1]].any() for alpha in alphas)

    arguments = [*swelling(orbray, [2, 3.2, 2, 4, 2]), "--background", "transparent", "--floor", "none", *camera]
    said = orbray.run(*arguments).stderr
    assert said.count("is cropped") == 1 and "frame 1 is cropped" in said
    zoom = float(re.search(r"--zoom (\S+) would crop none", said)[1])
    assert "crop" not in orbray.run(*arguments, "--zoom", zoom).stderr
    assert "is cropped" in orbray.run(*arguments, "--zoom", zoom * 1.08).stderr and touches_the_edge()


def test_only_a_fitted_view_that_is_left_gets_a_notice(orbray):
    assert "frame " not in orbray.run(*swelling(orbray, [2, 3, 4, 3, 2]), "--floor", "solid").stderr
    arguments = swelling(orbray, [2, 4, 2, 2, 2])
    assert "crop" not in orbray.run(*arguments, "--zoom", 2).stderr
    assert "crop" not in orbray.run(*arguments, "--set", "camera.position=5,-3,5").stderr
    assert "frame 1 sinks through the floor" in orbray.run(*arguments, "--floor", "solid").stderr
