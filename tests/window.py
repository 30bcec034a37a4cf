"""Drives the real window, on a virtual display or on the one that ORBRAY_TEST_DISPLAY names."""

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
from conftest import PROGRAM
from PIL import ImageGrab


def until(condition, what):
    """Waits on a condition. The limit only ends a hang."""
    deadline = time.monotonic() + 300
    while not (found := condition()):
        assert time.monotonic() < deadline, f"no {what}"
        time.sleep(0.03)
    return found


class Window:
    def __init__(self, folder, display, *arguments):
        self.display = display
        self.environment = {**os.environ, "DISPLAY": display}
        self.log = folder / "window.log"
        with self.log.open("w") as log:
            command = [PROGRAM, "view", *map(str, arguments)]
            self.process = subprocess.Popen(
                command, cwd=folder, env=self.environment, stdout=subprocess.PIPE, stderr=log, text=True
            )
        self.id = until(self.find, "window")
        self.do("windowmove", self.id, 0, 0, "windowfocus", "--sync", self.id)

    def find(self):
        assert self.process.poll() is None, self.log.read_text()
        return self.do("search", "--onlyvisible", "--name", "^orbray", check=False)

    def do(self, *arguments, check=True):
        command = ["xdotool", *map(str, arguments)]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True, check=check).stdout.strip()

    def size(self):
        fields = dict(line.split("=") for line in self.do("getwindowgeometry", "--shell", self.id).split())
        return int(fields["WIDTH"]), int(fields["HEIGHT"])

    def screenshot(self):
        return np.asarray(ImageGrab.grab((0, 0, *self.size()), xdisplay=self.display).convert("RGB")).astype(int)

    def is_asleep(self):
        """A program that has input to answer is runnable, however long it has to wait for a processor."""
        try:
            states = [path.read_text() for path in Path(f"/proc/{self.process.pid}/task").glob("*/stat")]
        except OSError:
            return False
        return all(state.rsplit(")", 1)[1].split()[0] == "S" for state in states)

    def settled(self, unlike=None):
        """The finished picture, once it differs from `unlike`."""

        def look():
            before = self.screenshot()
            is_done = self.is_asleep() and "rendering" not in self.do("getwindowname", self.id) and self.is_asleep()
            now = self.screenshot()
            is_done = is_done and np.array_equal(before, now)
            return [now] if is_done and not np.array_equal(now, unlike) else None

        return until(look, "finished picture")[0]

    def after(self, *arguments):
        before = self.settled()
        self.do(*arguments)
        return self.settled(unlike=before)

    def drag(self, start, end, button=1):
        middle = [(a + b) // 2 for a, b in zip(start, end, strict=True)]
        return self.after(
            "mousemove", *start, "mousedown", button, "mousemove", *middle, "mousemove", *end, "mouseup", button
        )

    def said(self, text):
        until(lambda: text in self.log.read_text(), f"'{text}'")
        return self.log.read_text()

    def processor_ticks(self):
        return sum(map(int, Path(f"/proc/{self.process.pid}/stat").read_text().split()[13:15]))

    def quit(self):
        self.do("key", "Escape")
        output = self.process.communicate(timeout=300)[0]
        assert self.process.returncode == 0, self.log.read_text()
        return output

    def close(self):
        self.process.send_signal(signal.SIGKILL)
        self.process.communicate()
