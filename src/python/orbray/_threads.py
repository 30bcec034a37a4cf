"""Runs tasks on threads that wait a moment for the next one, since starting a thread slows a small picture."""

from __future__ import annotations

import contextlib
import os
import queue
import threading
from collections.abc import Callable

# A thread ends after this long without work, as those of the library do.
IDLE_SECONDS = 1.0

Task = Callable[[], None]
Inbox = queue.SimpleQueue[tuple[Task, set[int]]]  # a task, and the cores that its caller may use

# The inboxes of the threads that have no task. Whoever takes one from the list decides what becomes of its thread.
_idle: list[Inbox] = []


def _run(task: Task, cores: set[int]) -> None:
    """Runs the task where a new thread of its caller would."""
    with contextlib.suppress(OSError):  # A sandbox may forbid it, and the task must run all the same.
        os.sched_setaffinity(0, cores)
    task()


def _serve(inbox: Inbox) -> None:
    while True:
        try:
            _run(*inbox.get(timeout=IDLE_SECONDS))
            _idle.append(inbox)
        except queue.Empty:
            with contextlib.suppress(ValueError):  # A caller has just taken it, so a task is on its way.
                _idle.remove(inbox)
                return


def start(task: Task) -> None:
    """Runs a task that raises nothing. Raises RuntimeError if no thread is idle and none can be started."""
    order = task, os.sched_getaffinity(0)
    try:
        _idle.pop().put(order)
    except IndexError:
        inbox: Inbox = queue.SimpleQueue()
        inbox.put(order)
        threading.Thread(target=_serve, args=[inbox], name="orbray", daemon=True).start()


os.register_at_fork(after_in_child=_idle.clear)
