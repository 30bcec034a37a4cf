"""The renderers that stay alive between calls, and the jobs that take turns on them.

Python handles Ctrl-C only between calls into C. So the caller hands its job to another thread and waits, which also
leaves it free to show the progress.
"""

from __future__ import annotations

import atexit
import contextlib
import ctypes
import logging
import operator
import os
import sys
import threading
import warnings
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from . import _library, _settings, _threads
from .errors import DeviceError, Error, Notice, SettingError

T = TypeVar("T")

POLL_SECONDS = 0.1
MOST_THREADS = 1024

# Notices that only tell what was chosen. They are logged, and all others are warnings.
CHOICES = ("chose", "--save-scene writes", "rendering on the CPU")

logger = logging.getLogger("orbray")


def report(notices: list[str]) -> None:
    """Passes the library's notices on. A warning points at the first caller outside this package."""
    for message in notices:
        if message.startswith(CHOICES):
            logger.info("%s", message)
            continue
        level, frame = 1, sys._getframe()
        while frame.f_back and str(frame.f_globals.get("__package__")).partition(".")[0] == __package__:
            level, frame = level + 1, frame.f_back
        warnings.warn(_settings.respell(message), Notice, stacklevel=level)


class Job(Generic[T]):
    """One piece of work on a renderer.

    Attributes:
        progress: The share that is done, which the work sets.
        is_stopped: The work should end, and nobody wants its result.
    """

    def __init__(self, work: Callable[[Job[T]], T], renderer: Renderer) -> None:
        self.renderer = renderer
        self.progress = 0.0
        self.is_stopped = False
        self.notices: list[str] = []
        self._work = work
        self._results: list[T] = []
        self._errors: list[BaseException] = []
        self._is_tracing = False
        self._tracing_lock = threading.Lock()

    def trace(self) -> _library.Stats:
        """Adds samples to the loaded scene until it has enough."""
        handle = self.renderer.handle
        stats = _library.Stats()
        self._is_tracing = True
        try:
            while not stats.finished and not self.is_stopped:
                _library.call("renderer_add_samples", handle, 0)
                _library.function("renderer_stats")(handle, ctypes.byref(stats), ctypes.sizeof(stats))
                self.progress = stats.progress
        finally:
            with self._tracing_lock:  # An interruption must not reach the next job.
                self._is_tracing = False
        self.check_stop()
        return stats

    def check_stop(self) -> None:
        if self.is_stopped:
            raise Error("the render was stopped")

    def stop(self) -> None:
        self.is_stopped = True
        with self._tracing_lock:
            if self._is_tracing:
                _library.function("renderer_interrupt")(self.renderer.handle)

    def follow(self, event: Any) -> bool:
        """Takes an event of a batch or of a movie, and says whether to go on."""
        if event.contents.kind == _library.EVENT_PROGRESS:
            self.progress = event.contents.progress
        return not self.is_stopped

    def _execute(self, done: Callable[[], None] = lambda: None) -> None:
        try:
            with self.renderer.lock:
                self.renderer.job = self
                try:
                    self.check_stop()
                    self._results.append(self._work(self))
                finally:
                    self.renderer.job = None
        except BaseException as error:
            self._errors.append(error)
        finally:
            done()

    def _wait(self, show: Callable[[float], None], is_patient: bool) -> None:
        running = threading.Lock()
        running.acquire()
        try:
            try:
                _threads.start(lambda: self._execute(running.release))
            except RuntimeError:  # Python starts no thread once it has begun to shut down.
                self._execute(running.release)
            while not running.acquire(timeout=POLL_SECONDS):
                show(self.progress)
        except BaseException:
            self.stop()
            while self.renderer.job is self and not running.acquire(timeout=POLL_SECONDS) and is_patient:
                pass
            raise

    def run(self, show: Callable[[float], None], is_patient: bool = True) -> T:
        """Does the work, and reports its notices.

        Reading a file cannot be cut short. After Ctrl-C it is left to end by itself, unless `is_patient` says that the
        work uses something of the caller's.
        """
        if _is_exiting and threading.current_thread() is threading.main_thread():
            self._execute()
        else:
            self._wait(show, is_patient)
        if self.is_stopped:  # Only the interpreter's exit does that to a job that is still waited for.
            raise SystemExit
        report(self.notices)
        if self._errors:
            error = self._errors.pop()
            raise type(error)(_settings.respell(str(error))) if isinstance(error, Error) else error
        return self._results.pop()


class Renderer:
    """A renderer of the library, which is made when a job first needs it. Hold `lock` to use it."""

    def __init__(self, device: str, threads: int) -> None:
        self.lock = threading.RLock()
        self.job: Job[Any] | None = None
        self._handle: _library.Handle | None = None
        self.options = _library.RendererOptions(
            ctypes.sizeof(_library.RendererOptions),
            _library.encode(device, "device"),
            threads,
            notice=_library.NoticeFunction(self._take_notice),
        )

    def _take_notice(self, _context: object, message: bytes) -> None:
        if self.job:
            self.job.notices.append(_library.decode(message))

    @property
    def handle(self) -> _library.Handle:
        global _uses_gpu
        if not self._handle:
            self._handle = _library.Handle("renderer", "renderer_create", ctypes.byref(self.options))
            stats = _library.Stats()
            _library.function("renderer_stats")(self._handle, ctypes.byref(stats), ctypes.sizeof(stats))
            _uses_gpu = _uses_gpu or stats.device != b"cpu"
        return self._handle

    @property
    def is_open(self) -> bool:
        return self._handle is not None

    def release(self) -> None:
        with self.lock:
            self._handle = None


_renderers: dict[tuple[str, int], Renderer] = {}
_uses_gpu = _has_lost_gpu = _is_exiting = False


def renderer_for(device: object, threads: int | None) -> Renderer:
    """The renderer of a device, which may be named by a torch.device too."""
    name = "auto" if device is None else str(device).lower()
    name = "cuda:0" if name == "cuda" else name
    if threads is not None and not (hasattr(threads, "__index__") and 1 <= threads <= MOST_THREADS):
        raise SettingError(f"threads must be a whole number from 1 to {MOST_THREADS}, not {threads!r}")
    if _has_lost_gpu and name != "cpu":
        raise DeviceError(
            "a process cannot use the GPU if it was forked from one that did; "
            "give device='cpu', or start it with multiprocessing's 'spawn' method"
        )
    key = name, operator.index(threads or 0)
    return _renderers.get(key) or _renderers.setdefault(key, Renderer(*key))


def private_renderer(like: Renderer) -> Renderer:
    """Another renderer on the same device, which keeps its data for picking. It too obeys `release` and the exit."""
    renderer = Renderer(_library.decode(like.options.device), like.options.threads)
    renderer.options.keeps_data = True
    _renderers["private", id(renderer)] = renderer
    return renderer


def forget_private_renderer(renderer: Renderer) -> None:
    renderer.release()
    _renderers.pop(("private", id(renderer)), None)


def is_exiting() -> bool:
    return _is_exiting


def release() -> None:
    """Frees the memory that orbray keeps on each device between pictures. The next picture takes it again."""
    for renderer in list(_renderers.values()):
        # Freeing selects the renderer's GPU. On the caller's thread that would change PyTorch's current device too.
        Job(lambda job: job.renderer.release(), renderer).run(lambda _: None)


def _forget_renderers() -> None:
    """The child of a fork makes its own, since a thread that it lacks may have been using one."""
    global _has_lost_gpu
    _has_lost_gpu = _uses_gpu
    _renderers.clear()


@atexit.register
def _stop_jobs() -> None:
    """No thread may be inside the library while the process unloads it, so this one takes every renderer for good."""
    global _is_exiting
    _is_exiting = True
    for renderer in list(_renderers.values()):
        job = renderer.job
        if job:
            job.stop()
        with contextlib.suppress(KeyboardInterrupt):
            renderer.lock.acquire()


os.register_at_fork(after_in_child=_forget_renderers)
