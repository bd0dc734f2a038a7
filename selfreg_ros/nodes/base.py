"""What every node shares: a steady tick, saying whom it waits for, and a clean exit."""

import os
import signal
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.executors import Executor, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.timer import Timer
from std_srvs.srv import Trigger

from selfreg_ros.errors import BAD_INPUT_EXIT, InputError
from selfreg_ros.nodes.entry import exit_at_once, on_stop_signal
from selfreg_ros.nodes.exiting import exit_within
from selfreg_ros.nodes.parameters import check_for_typos
from selfreg_ros.nodes.transport import use_our_profile

# Seconds. Bounds the delay of a stop signal, of a retry and of the readable topics.
TICK = 0.1
# Seconds of standstill before a node says whom it waits for. Each reminder waits longer.
PATIENCE, BACK_OFF = 3.0, 10
# The share of a node's time that each throttled display job may take.
DISPLAY_SHARE = 0.02
# Seconds that a closed node has to leave the ROS graph. launch escalates after 5.
LEAVING_TIME = 3


class BaseNode(Node):
    """Start it with `run`. Override `waiting_for` and `close` as needed."""

    # rclpy's experimental event-driven executor costs a fraction of the usual one a message.
    event_driven = False

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self._steady_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self._awaited: str | None = None
        self._awaited_at_start: str | None = None
        self._awaited_since, self._patience = 0.0, PATIENCE
        self.every(TICK, self._say_who_is_awaited)

    def every(self, seconds: float, callback: Callable[[], Any]) -> Timer:
        """A timer on the steady clock, which runs whatever `use_sim_time` says."""
        return self.create_timer(seconds, callback, clock=self._steady_clock)

    def while_heard(self, publisher: Any, seconds: float, publish: Callable[[], Any]) -> None:
        """Call `publish` periodically, if anyone listens, and less often when it is slow."""
        due = 0.0

        def publish_if_due() -> None:
            nonlocal due
            if time.monotonic() >= due and publisher.get_subscription_count():
                started = time.thread_time()
                publish()
                due = time.monotonic() + (time.thread_time() - started) / DISPLAY_SHARE

        self.every(seconds, publish_if_due)

    def offer(self, service: str, act: Callable[[], tuple[bool, str]]) -> None:
        """A Trigger service. `act` returns whether it succeeded, and a message."""

        def answer(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            response.success, response.message = act()
            return response

        self.create_service(Trigger, service, answer)

    def wait_until(self, condition: Callable[[], Any], awaited: str) -> None:
        """Serve callbacks from inside `__init__`."""
        check_for_typos(self)
        self._awaited_at_start = awaited
        executor = SingleThreadedExecutor()
        executor.add_node(self)
        while not condition():
            executor.spin_once()
        executor.remove_node(self)
        self._awaited_at_start = None

    def waiting_for(self) -> str | None:
        """What holds this node up. It is logged once the same text has stood for a while."""
        return None

    def close(self) -> None:
        """Called once on any exit, while publishing still works."""

    def drop(self, topic: str, cause: object) -> None:
        self.get_logger().warning(f"dropped a message on '{topic}': {cause}")

    def _say_who_is_awaited(self) -> None:
        awaited, now = self._awaited_at_start or self.waiting_for(), time.monotonic()
        if awaited != self._awaited:
            self._awaited, self._awaited_since, self._patience = awaited, now, PATIENCE
        elif awaited and now >= self._awaited_since + self._patience:
            self._patience *= BACK_OFF
            self.get_logger().info(f"waiting for {awaited}")


def run(make_node: Callable[[], BaseNode]) -> NoReturn:
    """Spin a node until a stop signal. Exits 0 then, and 2 with one line on bad input."""
    on_stop_signal(exit_at_once)
    node, code = None, 0
    try:
        _init()
        node = make_node()
        _spin(node)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        code = BAD_INPUT_EXIT
    except Exception:
        traceback.print_exc()  # now, in case leaving never returns
        code = 1
    # Under launch, Ctrl-C arrives twice, and Python drops its handlers as it exits.
    on_stop_signal(signal.SIG_IGN)
    # Fast DDS 2.14 can spin for ever here, if a peer leaves at the same instant.
    exit_within(LEAVING_TIME, code)
    if node is not None:
        node.destroy_node()
    rclpy.try_shutdown()
    sys.exit(code)


def _init() -> None:
    use_our_profile()
    try:
        # rclpy's own handlers would shut the context down before `close` could publish.
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise InputError(" ".join(str(error).split(", at ")[0].split())) from None


def _spin(node: BaseNode) -> None:
    stop_signals: list[int] = []
    on_stop_signal(lambda number, _: stop_signals.append(number))
    executor, stopped = _executor(node.event_driven), rclpy.Future()

    def stop_if_signalled() -> None:
        if stop_signals:
            stopped.set_result(None)

    # A busy event-driven executor ignores its timeout, but not a finished future.
    node.every(TICK, stop_if_signalled)
    try:
        check_for_typos(node)
        executor.add_node(node)
        node.get_logger().info(f"ready (pid {os.getpid()})")
        while not stopped.done():
            if node.event_driven:  # without a timeout, 7.1.5 spins and serves nothing
                executor.spin_until_future_complete(stopped, timeout_sec=3600.0)
            else:
                executor.spin_once()  # waiting for the future would leak a callback at each spin
    finally:
        node.close()
        executor.shutdown()


def _executor(event_driven: bool) -> Executor:
    if event_driven:
        with suppress(ImportError):  # it came with rclpy 7.1.5
            from rclpy.experimental import EventsExecutor

            return EventsExecutor()
    return SingleThreadedExecutor()
