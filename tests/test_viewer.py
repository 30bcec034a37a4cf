"""The preview window, by its screenshots."""

import json
import os
import re
import shlex
import subprocess
import time

import numpy as np
import pytest
from conftest import ROOT
from PIL import Image
from window import Window, until

AXES = """
camera: {position: [0, -30, 0], look_at: [0, 0, 0], fov: 20}
shading: flat
outline: false
render: {size: 400x300, spp: 4}
layers:
- spheres: [[3, 0, 0, 1, 1, 0, 0], [0, 0, 3, 1, 0, 0, 1], [0, 0, 0, 1, 0, 1, 0]]
"""
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


@pytest.fixture(autouse=True)
def no_leak_check(monkeypatch):
    """GLFW and the OpenGL driver leave memory behind when they are unloaded."""
    monkeypatch.setenv("LSAN_OPTIONS", "detect_leaks=0")


@pytest.fixture
def orbray(orbray):
    """Its files appear whole, so that the window cannot catch one half written."""
    write = orbray.write
    orbray.write = lambda name, text: (orbray.folder / write("unfinished", text)).rename(orbray.folder / name).name
    return orbray


@pytest.fixture(scope="module")
def display():
    if "ORBRAY_TEST_DISPLAY" in os.environ:
        yield os.environ["ORBRAY_TEST_DISPLAY"]
        return
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "800x600x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield f":{server.stdout.readline().strip()}"
        server.terminate()


@pytest.fixture
def view(orbray, display):
    windows = []

    def start(*arguments):
        windows.append(Window(orbray.folder, display, *arguments))
        windows[-1].after("mousemove", 5, 150, "key", "i")
        return windows[-1]

    yield start
    for window in windows:
        window.close()


def spot(screen, color):
    """The centre and radius of what has that colour."""
    places = np.argwhere(np.abs(screen - color).max(-1) < 3)
    return (*(places.mean(0)[::-1] + 0.5), (len(places) / np.pi) ** 0.5 + 0.7)


def on_white(path):
    png = np.asarray(Image.open(path)).astype(float)
    return png[..., :3] * png[..., 3:] / 255 + 255 - png[..., 3:]


def test_the_mouse_moves_the_camera(orbray, view):
    window = view(orbray.write("a.yaml", AXES))
    assert spot(window.settled(), RED) == pytest.approx((285, 150, 28.4), abs=1)
    assert spot(window.drag((100, 100), (130, 120), button=3), GREEN) == pytest.approx((230, 170, 28.4), abs=1)

    def centres_green():
        """A busy machine can part the clicks, and each then only shows the columns."""
        window.do("mousemove", 230, 170, "click", "--repeat", 2, "--delay", 0, 1)
        return spot(window.settled(), GREEN)[:2] == pytest.approx((200, 150), abs=1)

    until(centres_green, "double click")
    assert spot(window.after("click", 4), GREEN)[2] == pytest.approx(28.4 * 1.15, abs=1)
    turned = window.drag((100, 200), (178, 200))  # 60 degrees
    assert spot(turned, GREEN)[:2] == pytest.approx((200, 150), abs=1)
    assert np.flatnonzero((turned[150] == RED).all(-1)).max() == pytest.approx(200 + 45 + 29, abs=2)  # and away
    window.do("mousemove", 200, 52, "click", 1)
    assert "row 1\nx  0\ny  0\nz  3" in window.said("row 1")
    window.quit()


def test_keys_and_resizing(orbray, view):
    window = view(orbray.write("a.yaml", AXES))
    assert spot(window.after("key", "y"), RED)[0] == pytest.approx(115, abs=1)
    assert spot(window.after("key", "z"), BLUE) == pytest.approx((200, 150, 31.5), abs=1)
    assert spot(window.after("key", "p"), BLUE)[2] == pytest.approx(28.4, abs=1)
    assert spot(window.after("key", "f"), RED)[2] == pytest.approx(400 / 1.05 / 5, abs=1.5)
    assert spot(window.after("key", "bracketleft"), RED)[2] == pytest.approx(0.8 * 400 / 1.05 / 5, abs=1.5)
    assert (window.after("key", "minus", "minus", "minus", "minus") == (188, 0, 0)).all(-1).sum() > 10000
    resized = window.after("windowsize", window.id, 640, 150)
    assert resized.shape == (150, 640, 3)
    assert spot(resized, (188, 0, 0))[2] == pytest.approx(0.4 * 400 / 1.05 / 5, abs=1.5)
    assert window.after("key", "h")[5, -5].max() < 80
    window.after("windowsize", window.id, 1, 1)
    window.quit()


def test_frames_step_scrub_and_play(orbray, view):
    orbray.write("a.xyz", "".join(f"1\n\nC {x} 0 0\n" for x in range(-2, 3)))
    camera = "camera={position: [0, -9, 0], look_at: [0, 0, 0], orthographic: true, height: 6}"
    window = view(
        "a.xyz", "--set", camera, "--size", "400x300", "--spp", 2, "--color", "red", "--shading", "flat", "--no-outline"
    )

    def frame(screen):
        return round((spot(screen, RED)[0] - 100) / 50)

    assert frame(window.after("key", "Right")) == 1
    assert frame(window.after("key", "End")) == 4
    assert frame(window.after("key", "Left")) == 3
    window.after("key", "i")
    assert frame(window.drag((10, 297), (200, 297))) == 2
    window.do("key", "space")
    until(lambda: frame(window.screenshot()) == 0, "first frame again")
    window.do("key", "space")
    window.settled()
    window.quit()


def test_a_centred_trajectory_steps_both_ways(orbray, view):
    orbray.write("a.xyz", "".join(f"2\n\nC -2 0 0\nH {-x} 0 0\n" for x in range(5)))
    camera = "camera={position: [0, -9, 0], look_at: [0, 0, 0], orthographic: true, height: 6}"
    look = ["--set", camera, "--size", "400x300", "--spp", 2, "--color", "red", "--shading", "flat", "--no-outline"]
    window = view("a.xyz", "--center", "element == H", "--select", "element == C", *look)
    for key, x in [("Right", 150), ("End", 300), ("Left", 250)]:
        assert spot(window.after("key", key), RED)[0] == pytest.approx(x, abs=2)
    window.quit()


def test_the_scene_reloads_and_a_broken_edit_keeps_the_picture(orbray, view):
    window = view(orbray.write("a.yaml", AXES))
    first = window.settled()
    orbray.write("a.yaml", AXES.replace("[3, 0, 0,", "[-3, 0, 0,"))
    good = window.settled(unlike=first)
    assert spot(good, RED)[0] == pytest.approx(115, abs=1)
    shown = good
    for broken, error in [
        (AXES + "camrea: {}", "a.yaml:8:1: unknown key"),
        (AXES + "- {file: gone.ply}", "gone.ply: cannot open"),
    ]:
        orbray.write("a.yaml", broken)
        window.said(error)
        shown = window.settled(unlike=shown)
        assert shown[3, 3].max() < 80
        assert np.array_equal(shown[30:], good[30:])
    orbray.write("a.yaml", AXES)
    assert np.array_equal(window.settled(unlike=shown), first)
    moved = window.after("key", "y")
    orbray.write("a.yaml", AXES.replace("fov: 20", "fov: 40"))
    assert spot(window.settled(unlike=moved), RED)[0] == pytest.approx(241, abs=1)


def test_data_that_is_cut_short_keeps_the_window_open(orbray, view, dump):
    window = view(dump, "--size", "400x300", "--spp", 2)
    first, whole = window.settled(), (orbray.folder / dump).read_text()
    orbray.write(dump, whole[:300])
    window.said("truncated")
    stale = window.settled(unlike=first)
    assert np.array_equal(stale[30:], first[30:])
    orbray.write(dump, whole)
    assert np.array_equal(window.settled(unlike=stale), first)


def test_an_edit_in_the_file_wins_over_a_key(orbray, view):
    window = view(orbray.write("a.yaml", AXES))
    dimmed = window.after("key", "minus")
    orbray.write("a.yaml", AXES.replace("spp: 4", "spp: 4, exposure: -1"))
    assert tuple(window.settled(unlike=dimmed)[150, 200]) == (0, 188, 0)


def test_the_saved_view_renders_to_the_picture_on_screen(orbray, view):
    orbray.write("view.png", "precious")
    window = view(ROOT / "scenes/helix.pdb", "--size", "360x240", "--noise", 0.03, "--tripod", "--outline")
    window.drag((100, 100), (140, 90))
    for key in ("c", "b", "k", "period"):
        window.after("key", key)
    screen = window.after("windowsize", window.id, 400, 260)
    window.do("key", "s", "w")
    command = re.search(r"render it with: orbray (.*)", window.said("render it with"))[1]
    orbray.run(*shlex.split(command))
    assert (orbray.folder / "view.png").read_text() == "precious"
    assert (orbray.folder / "view-2.png").read_bytes() == (orbray.folder / "out.png").read_bytes()
    difference = np.abs(screen - on_white(orbray.folder / "out.png"))
    assert difference.mean() < 0.2
    assert np.percentile(difference, 99.9) <= 3
    assert "ball-and-stick" in (orbray.folder / "view.yaml").read_text()


def test_a_finished_picture_leaves_the_processor_alone(orbray, view):
    window = view(orbray.write("a.yaml", AXES))
    before, started = window.processor_ticks(), time.monotonic()
    time.sleep(1)
    assert window.processor_ticks() - before <= 10 * (time.monotonic() - started)  # A busy loop takes 100 a second.


def test_interop_gives_the_pixels_of_the_copy(orbray, view, dump):
    screens = []
    for flags in ([], ["--no-interop"]):
        window = view(dump, dump, "--grid", "2x1", "--size", "400x300", "--spp", 8, "--outline", "--json", *flags)
        screens.append([window.settled(), window.after("windowsize", window.id, 700, 500)])
        uses_interop = json.loads(window.quit())["interop"]
        if not flags and not uses_interop:
            pytest.skip(window.said("without interop").splitlines()[-1])
    assert not uses_interop
    assert all(np.array_equal(a, b) and a.std() > 10 for a, b in zip(*screens, strict=True))


def test_without_a_display(orbray, ball):
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    assert "needs a display" in orbray.run("view", ball, status=1, env=bare).stderr
    libraries = subprocess.run(["ldd", orbray.program], capture_output=True, text=True, check=True).stdout
    assert not re.search(r"lib(GL|X11|glfw)", libraries)
    assert "libstdc++" not in libraries or "libubsan" in libraries  # which needs it


def test_the_window_shows_an_added_layer(orbray, view):
    orbray.write("more.csv", "x,y,z,radius\n-3,0,0,1\n")
    window = view(orbray.write("a.yaml", AXES), "--add", "more.csv", "--color", "magenta")
    screen = window.settled()
    assert spot(screen, (255, 0, 255))[0] < spot(screen, GREEN)[0] < spot(screen, RED)[0]


def test_a_mesh_is_picked_and_has_no_radius_to_change(orbray, view):
    orbray.write("a.obj", "v -2 0 -2\nv 2 0 -2\nv 2 0 2\nv -2 0 2\nf 1 2 3 4\n")
    window = view(orbray.write("a.yaml", AXES.split("- spheres")[0] + "- {file: a.obj, color: red}\n"))
    assert spot(window.settled(), RED)[:2] == pytest.approx((200, 150), abs=1)
    assert spot(window.after("key", "b", "bracketleft", "minus", "minus", "minus", "minus"), (188, 0, 0))[2] > 60
    window.do("mousemove", 245, 110, "click", 1)
    assert "row 2\nx  2\ny  0\nz  2" in window.said("row 2")
    window.quit()


def test_the_image_of_a_mesh_is_followed(orbray, view):
    def paint(color):
        Image.new("RGB", (2, 2), color).save(orbray.folder / "new.png")
        (orbray.folder / "new.png").rename(orbray.folder / "a.png")

    paint(RED)
    orbray.write("a.mtl", "newmtl skin\nmap_Kd a.png\n")
    orbray.write("a.obj", "mtllib a.mtl\nusemtl skin\nv -2 0 -2\nv 2 0 -2\nv 0 0 2\nvt 0 0\nf 1/1 2/1 3/1\n")
    window = view(orbray.write("a.yaml", AXES.split("- spheres")[0] + "- {file: a.obj}\n"))
    assert tuple(window.settled()[150, 200]) == RED
    (orbray.folder / "a.png").unlink()
    window.said("a.png: cannot open")
    paint(GREEN)
    until(lambda: tuple(window.screenshot()[150, 200]) == GREEN, "the new image")
    window.quit()


def test_every_file_that_the_scene_names_is_followed(orbray, view):
    def place(name, x):
        """The file gets the size and the time that it had, so only its status tells of the change."""
        path = orbray.folder / orbray.write("new", f"x,y,z,radius\n{x:+},0,-2,1\n")
        os.utime(path, (0, 0))
        path.rename(orbray.folder / name)

    def shows_at(x):
        column = round(200 + 28.36 * x)
        until(lambda: tuple(window.screenshot()[207, column]) == (255, 0, 255), f"sphere at {x}")

    place("f0.csv", -4)
    place("f1.csv", -2)
    window = view(orbray.write("a.yaml", AXES + "- {file: 'f*.csv', color: magenta}\nframe: -1\n"))
    shows_at(-2)
    place("f1.csv", 0)
    shows_at(0)
    place("f2.csv", 2)
    shows_at(2)
    orbray.write("a.yaml", AXES + "- {file: later.csv, color: magenta}\n")
    window.said("later.csv: cannot open")
    place("later.csv", 4)
    shows_at(4)
