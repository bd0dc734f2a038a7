"""How the estimator and the planner keep up with the learner, the model's only writer.

An update is `[learner, serial, whole, n_actions, episode, step, packed update...]`. `learner` is
new for each start of the learner, `serial` counts its changes, and `whole` marks a snapshot.
"""

import time
from array import array
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from selfreg_ros.model.messages import Update
from selfreg_ros.nodes.base import TICK, BaseNode
from selfreg_ros.nodes.contract import IntPublisher, fresh_number, subscribe_ints
from selfreg_ros.nodes.journal import NO_STAMP

ESTIMATE, UPDATE, CHOICE = "selfreg/estimate", "selfreg/update", "selfreg/choice"
HEARD, RESYNC = "selfreg/heard", "selfreg/resync"
# An estimate is [learner, serial, episode, step, action before, symbol, packed estimate...].
ESTIMATE_HEAD = UPDATE_HEAD = 6
# A choice is [episode, step, action, goal]. It goes out before the action, so none goes unrecorded.
CHOICE_SIZE = 4
# Seconds between requests for a snapshot, which is large.
RESYNC_PERIOD = 1.0


class Heard(NamedTuple):
    """What the estimator knows of the present step; a restarted planner takes it up from there."""

    episode: int
    step: int
    action: int  # already chosen for this step, or -1
    goal: int  # the id of the state being made for, or -1
    witnessed: int  # 1 if the estimator would know of an action that an earlier planner sent


def body(data: array, head: int) -> np.ndarray:
    return np.frombuffer(data, np.int32, offset=4 * head)


class Replica:
    """Hands each update to `apply` once and in order, and asks for a snapshot after a gap."""

    def __init__(
        self,
        node: BaseNode,
        n_actions: int,
        apply: Callable[[Update], None],
        on_change: Callable[[bool], None],
        depth: int = 10,
    ) -> None:
        self.revision = (-1, -1)  # learner and serial
        self.stamp = NO_STAMP  # episode and step of the last observation learned
        self.in_sync = False
        self._node, self._n_actions = node, n_actions
        self._apply, self._on_change = apply, on_change
        self._mismatch = ""
        self._ask_at: float | None = None
        self._requests = IntPublisher(node, RESYNC)
        subscribe_ints(node, UPDATE, self._receive, depth)
        node.every(TICK, self._ask_if_behind)

    def waiting_for(self) -> str | None:
        return None if self.in_sync else f"selfreg_learner: {self._mismatch or 'no model yet'}"

    def _receive(self, data: array) -> None:
        if len(data) < UPDATE_HEAD:
            self._node.drop(UPDATE, "it is too short")
            return
        learner, serial, whole, n_actions, episode, step = data[:UPDATE_HEAD]
        if n_actions != self._n_actions:
            self._mismatch = f"it has n_actions = {n_actions}, this node {self._n_actions}"
            self._node.drop(UPDATE, self._mismatch)
        elif learner == self.revision[0] and serial <= self.revision[1]:
            if whole and serial == self.revision[1] and not self.in_sync:
                self.in_sync = True
                self._on_change(True)
        elif whole or (learner, serial - 1) == self.revision:
            try:
                self._apply(Update.unpack(body(data, UPDATE_HEAD)))
            except ValueError as error:
                self._node.drop(UPDATE, error)
                return
            self.revision, self.stamp, self.in_sync = (learner, serial), (episode, step), True
            self._on_change(bool(whole))
        elif self.in_sync or self._ask_at is None:
            self.in_sync, self._ask_at = False, 0.0

    def _ask_if_behind(self) -> None:
        if not self.in_sync and self._ask_at is not None and time.monotonic() >= self._ask_at:
            self._ask_at = time.monotonic() + RESYNC_PERIOD
            self._requests.send([fresh_number()])
