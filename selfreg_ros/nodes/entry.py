"""The executables start here, so that Ctrl-C is clean even during the slow imports."""

import os
import signal
from collections.abc import Callable
from importlib import import_module
from typing import Any


def on_stop_signal(handler: Any) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGQUIT):
        signal.signal(number, handler)
    if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as under nohup
        signal.signal(signal.SIGHUP, handler)  # a dropped ssh session must stop a robot too


def exit_at_once(*_: Any) -> None:
    """For start-up, when there is nothing to save. Importers and compilers garble exceptions."""
    os._exit(0)


def __getattr__(name: str) -> Callable[[], None]:
    """`run_robot__motion` imports selfreg_ros.nodes.robot.motion and calls its `main`."""
    if not name.startswith("run_"):
        raise AttributeError(name)

    def main() -> None:
        on_stop_signal(exit_at_once)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])  # the launch files block it
        import_module(f"{__package__}.{name.removeprefix('run_').replace('__', '.')}").main()

    return main
