"""Nothing crashes the interpreter or hangs it. Each case runs in an interpreter of its own."""

import os
import pty
import subprocess
import sys
import textwrap

import orbray
import pytest

PRELUDE = """
import gc, os, signal, sys, threading, time
import numpy as np
import orbray

signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell has a job in the background ignore it.
xyz = np.random.default_rng(0).normal(size=(200, 3))
scene = orbray.Scene(size=(48, 32), spp=2, device="cpu")
layer = scene.add(xyz, radius=0.2)
expected = scene.render().tobytes()
ENDLESS = {"size": (400, 300), "spp": 60000}
"""


@pytest.fixture
def run(tmp_path):
    def run(code, **options):
        paths = {"PYTHONPATH": os.path.dirname(os.path.dirname(os.path.abspath(orbray.__file__)))}
        paths |= {name: os.path.abspath(os.environ[name]) for name in ["ORBRAY_LIBRARY"] if name in os.environ}
        command = [sys.executable, "-X", "faulthandler", "-c", PRELUDE + textwrap.dedent(code) + "\nprint('done')"]
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "env": os.environ | paths} | options
        done = subprocess.run(command, cwd=tmp_path, text=True, timeout=120, **options)
        assert (done.returncode, done.stdout) == (0, "done\n"), done.stderr
        assert "Traceback" not in (done.stderr or "")

    return run


def test_the_import_takes_in_no_other_library(run):
    run("""
        ours = {name for name, module in sys.modules.items() if "orbray" in name}
        assert not {"orbray.widget", "orbray.adapters", "PIL", "matplotlib", "IPython"} & {*sys.modules}, ours
    """)


def test_threads_share_a_scene_that_changes(run):
    run("""
        from concurrent.futures import ThreadPoolExecutor

        layer.update(xyz[:50])
        either = {expected, scene.render().tobytes()}

        def work(step):
            layer.update(xyz if step % 2 else xyz[:50])
            orbray.release() if step % 7 == 0 else gc.collect(0)
            return scene.render(threads=1 + step % 2).tobytes()

        assert set(ThreadPoolExecutor(4).map(work, range(40))) <= either
        assert len(set(ThreadPoolExecutor(4).map(orbray.Image.to_png, [scene.render()] * 8))) == 1
    """)


def test_a_thread_takes_the_next_picture_or_ends(run):
    run("""
        def working():
            return {thread for thread in threading.enumerate() if thread.name == "orbray"}

        orbray._threads.IDLE_SECONDS = 0.001  # so that pictures come just as a thread is about to end
        for step in range(200):
            time.sleep(step % 20 * 0.0001)
            assert scene.render().tobytes() == expected
        for thread in working():
            thread.join()

        orbray._threads.IDLE_SECONDS = 1000
        scene.render()
        while not orbray._threads._idle:
            time.sleep(0.001)
        before = working()
        scene.render()
        assert working() == before and len(before) == 1
    """)


def test_a_kept_thread_runs_on_the_cores_of_each_caller(run):
    run("""
        orbray._threads.IDLE_SECONDS = 1000
        scene.render()
        everywhere = os.sched_getaffinity(0)
        job = lambda: orbray._renderer.Job(lambda _: os.sched_getaffinity(0), scene._plan.renderer)
        for cores in {min(everywhere)}, {max(everywhere)}, everywhere:
            os.sched_setaffinity(0, cores)
            assert job().run(lambda _: None) == cores
    """)


def test_ctrl_c_stops_a_render_or_a_movie_and_the_scene_still_works(run):
    run("""
        def press(share):
            os.kill(os.getpid(), signal.SIGINT)

        movie = scene.movie("f%d.png")
        for work in scene.render, movie.add, lambda **more: scene.save_movie("t%d.png", turntable=3, **more):
            try:
                work(progress=press, **ENDLESS)
                sys.exit("it was not stopped")
            except KeyboardInterrupt:
                assert scene.render().tobytes() == expected
        movie.add()
        movie.close()
        assert os.listdir() == ["f0.png"]
    """)


def test_a_fork_renders_while_its_parent_does_and_leaves_its_movie_alone(run):
    run("""
        movie = scene.movie("f%d.png", threads=1)
        movie.add()
        started = threading.Event()
        threading.Thread(target=lambda: scene.render(progress=lambda _: started.set(), **ENDLESS), daemon=True).start()
        started.wait()
        child = os.fork()
        if child == 0:
            assert scene.render().tobytes() == expected
            try:
                movie.add()
            except ValueError:
                sys.exit(0)
            sys.exit(1)
        assert os.waitpid(child, 0)[1] == 0
        movie.add()
        assert sorted(os.listdir()) == ["f0.png", "f1.png"]
    """)


def test_a_pool_of_processes_takes_scenes_and_returns_pictures(run):
    run("""
        import multiprocessing

        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert [image.tobytes() for image in pool.map(orbray.Scene.render, [scene] * 3)] == [expected] * 3
    """)


def test_objects_can_be_collected_in_any_order(run):
    run("""
        class Late:
            def __del__(self):
                kept.append(self)

        kept = []
        late = Late()
        late.cycle, late.image, late.movie = late, scene.render(passes="depth"), scene.movie("f%d.png")
        pixels = np.asarray(scene.render())
        del late, scene
        orbray.release()
        gc.collect()
        layer.update(xyz)
        assert pixels.tobytes() == expected
        for use in "image.pixels", "image.linear", "image.depth", "image.to_png()", "movie.add()", "movie.close()":
            try:
                eval("kept[0]." + use)
            except (orbray.Error, AttributeError):
                pass
    """)


def test_pictures_can_be_made_as_the_interpreter_ends(run, tmp_path):
    run("""
        import atexit

        atexit.register(lambda: scene.render().save("exit.png"))
        threading.Thread(target=lambda: (threading.main_thread().join(), scene.render().save("late.png"))).start()
    """)
    assert (tmp_path / "exit.png").read_bytes() == (tmp_path / "late.png").read_bytes()


def test_a_terminal_gets_a_bar_that_is_wiped(run):
    ours, theirs = pty.openpty()
    run("orbray._progress.QUIET_SECONDS = 0; scene.render(size=(400, 300), noise=1e-4, time_limit=0.5)", stderr=theirs)
    shown = os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
    assert shown.startswith("\rRendering [") and "%" in shown and shown.endswith(" \r")


def test_a_notebook_gets_a_bar_and_the_picture():
    nbformat, nbclient, _ = map(pytest.importorskip, ["nbformat", "nbclient", "ipykernel"])
    code = "orbray._progress.QUIET_SECONDS = 0\nscene.render(size=(400, 300), noise=1e-4, time_limit=0.5)"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(PRELUDE + code)])
    bar, picture = nbclient.execute(notebook, timeout=120).cells[0].outputs
    assert (bar.output_type, bar.data) == ("display_data", {"text/plain": ""}) and "image/png" in picture.data
