"""selfreg_estimator: says where the agent is, and whether it knows that."""

import time
from array import array

import numpy as np
from std_msgs.msg import Bool, Float64, Float64MultiArray, Int32, String

from selfreg_ros.estimation.estimator import Estimator
from selfreg_ros.model.hmm import NO_ACTION, NO_STATE
from selfreg_ros.nodes.base import TICK, run
from selfreg_ros.nodes.contract import (
    IntPublisher,
    Message,
    latched,
    subscribe_ints,
    subscribe_observations,
)
from selfreg_ros.nodes.core import AgentNode
from selfreg_ros.nodes.journal import NO_STAMP
from selfreg_ros.nodes.readout import Readout
from selfreg_ros.nodes.replica import CHOICE, CHOICE_SIZE, ESTIMATE, HEARD, Heard, Replica
from selfreg_ros.nodes.stepping import awaited_observation
from selfreg_ros.nodes.tables import to_message

# Seconds to wait for word of the action between two steps. Without it, they are not linked.
CHOICE_PATIENCE = 5.0
# Seconds for a world's stored observations to arrive, so that only the last is answered.
SETTLING = 0.05
_READOUTS = {
    "known": Bool,
    "entropy": Float64,
    "state": Int32,
    "state_count": Int32,
    "done": Bool,
    "status": String,
}


class EstimatorNode(AgentNode):
    def __init__(self) -> None:
        super().__init__("selfreg_estimator")
        self.prepare()
        self._estimator = Estimator(self.n_actions, self.seed, self.config)
        self._observation: Message | None = None
        self._sent_for: tuple[int, int] | None = None  # the revision that the last estimate was of
        self._held_since: float | None = None
        self._chosen_for, self._chosen, self._goal = NO_STAMP, NO_ACTION, NO_STATE
        self._heard: Heard | None = None

        self._estimates, self._heards = IntPublisher(self, ESTIMATE), IntPublisher(self, HEARD)
        self._readouts = [Readout(self, topic, kind) for topic, kind in _READOUTS.items()]
        self._step_count = Readout(self, "step_count", Int32)
        self._beliefs = self.create_publisher(Float64MultiArray, "belief", latched())
        self._replica = Replica(self, self.n_actions, self._estimator.apply, self._on_update)
        subscribe_ints(self, CHOICE, self._on_choice)
        subscribe_observations(self, self._on_observation)
        self.every(TICK, self._tick)
        self.while_heard(self._beliefs, TICK, self._publish_belief)

    def waiting_for(self) -> str | None:
        observation = self._observation
        if not self._replica.in_sync:
            return self._replica.waiting_for()
        if observation is None or observation.stamp == self._chosen_for:
            return awaited_observation(self, observation)
        if observation.stamp != self._replica.stamp:
            return f"selfreg_learner: no update for step {observation.step}"
        if self._estimator.status.done:
            return "a goal, as there is nothing left to learn"
        return f"selfreg_planner: no action for step {observation.step}"

    def _on_observation(self, observation: Message) -> None:
        self._observation = observation
        self._advance()

    def _on_update(self, _whole: bool) -> None:
        self._advance()

    def _on_choice(self, data: array) -> None:
        if len(data) != CHOICE_SIZE or not NO_ACTION <= data[2] < self.n_actions:
            self.drop(CHOICE, "expected [episode, step, action, goal]")
            return
        episode, step, action, self._goal = data
        if (episode, step) != self._chosen_for:
            self._chosen_for, self._chosen = (episode, step), action
            self._advance()

    def _advance(self) -> None:
        """Send the learner an estimate of the latest observation, once that is possible."""
        observation, replica = self._observation, self._replica
        if observation is None or not replica.in_sync:
            return
        if observation.stamp == replica.stamp or replica.revision == self._sent_for:
            return
        action = self._action_before(observation)
        if action is not None:
            self._sent_for, self._held_since = replica.revision, None
            estimate = self._estimator.estimate(action, observation.symbol)
            head = (*replica.revision, *observation.stamp, action, observation.symbol)
            self._estimates.send(head, estimate.pack().tobytes())

    def _action_before(self, observation: Message) -> int | None:
        """NO_ACTION where the agent may be anywhere; None while that is not yet clear."""
        before = (observation.episode, observation.step - 1)
        if before != self._replica.stamp or observation.step == 0:
            patience = SETTLING if self._sent_for is None else 0.0
        elif before == self._chosen_for:
            return self._chosen
        else:
            patience = CHOICE_PATIENCE
        now = time.monotonic()
        self._held_since = self._held_since or now
        return NO_ACTION if now - self._held_since >= patience else None

    def _tick(self) -> None:
        self._advance()
        if self._observation is not None:
            stamp = self._observation.stamp
            action = self._chosen if stamp == self._chosen_for else NO_ACTION
            heard = Heard(*stamp, action, self._goal, int(self._chosen_for != NO_STAMP))
            if heard != self._heard:
                self._heard = heard
                self._heards.send(heard)
        if self._replica.in_sync:
            self._step_count.show(self._estimator.model.version % 2**31)
            for readout, value in zip(self._readouts, self._estimator.status, strict=True):
                readout.show(value)

    def _publish_belief(self) -> None:
        pairs = list(self._estimator.belief().items())
        self._beliefs.publish(to_message(np.reshape(pairs, (-1, 2))))


def main() -> None:
    run(EstimatorNode)


if __name__ == "__main__":
    main()
