"""The two ends of the observation and action contract, for a node to hold."""

from collections.abc import Callable, Sequence

from selfreg_ros.nodes.base import BaseNode
from selfreg_ros.nodes.contract import (
    ACTION,
    OBSERVATION,
    IntPublisher,
    Message,
    fresh_number,
    subscribe,
    subscribe_observations,
)

RATE = {"help": "Most steps a second; 0 for no limit.", "min": 0}  # of each world's `rate` field


class WorldSide:
    """Publishes observations, and hands over the answer to each at most once.

    `on_action` calls `observe` when the action is over: at once, or seconds later. With a `rate`,
    actions are handed over at most that many times a second.
    """

    def __init__(
        self, node: BaseNode, n_actions: int, on_action: Callable[[int], None], *, rate: float = 0.0
    ) -> None:
        self.episode, self.step = fresh_number(), -1
        self._node, self._n_actions, self._on_action = node, n_actions, on_action
        self._unanswered = False
        self._held: int | None = None
        self._paced = rate > 0
        self._observations = IntPublisher(node, OBSERVATION)
        subscribe(node, ACTION, self._receive)
        if self._paced:
            node.every(1 / rate, self._hand_over)

    def observe(self, symbol: int, extra: Sequence[int] = ()) -> None:
        self.step += 1
        self._unanswered, self._held = True, None
        self._observations.send((self.episode, self.step, symbol, *extra))

    def new_episode(self) -> None:
        """Make the next observation step 0 of a new episode, and ignore answers to older ones."""
        self.episode, self.step = self.episode + 1, -1
        self._unanswered, self._held = False, None

    def waiting_for(self) -> str | None:
        if not self._unanswered:
            return None
        topic = self._node.resolve_topic_name(ACTION)
        return f"the agent: no answer to step {self.step} on '{topic}'"

    def _receive(self, action: Message) -> None:
        if not self._unanswered or action.stamp != (self.episode, self.step):
            return
        if action.symbol >= self._n_actions:
            self._node.drop(ACTION, f"no action {action.symbol} among {self._n_actions}")
            return
        self._unanswered, self._held = False, action.symbol
        if not self._paced:
            self._hand_over()

    def _hand_over(self) -> None:
        action, self._held = self._held, None
        if action is not None:
            self._on_action(action)


class AgentSide:
    """For an agent in one node: hands over each observation once, and publishes the answer.

    `on_observation(message, continues)` returns the action, or None to `act` later. `continues` is
    false at a new episode and after missed steps: the agent may then be anywhere.
    """

    def __init__(
        self, node: BaseNode, on_observation: Callable[[Message, bool], int | None]
    ) -> None:
        self.observation: Message | None = None
        self._node, self._on_observation = node, on_observation
        self._answered = False
        self._actions = IntPublisher(node, ACTION)
        subscribe_observations(node, self._receive)

    def act(self, action: int) -> None:
        """Answer the latest observation, unless it has been answered."""
        if self.observation is not None and not self._answered:
            self._answered = True
            self._actions.send((*self.observation.stamp, action))

    def waiting_for(self) -> str | None:
        if self.observation is not None and not self._answered:
            return None
        return awaited_observation(self._node, self.observation)

    def _receive(self, message: Message) -> None:
        last = self.observation
        continues = (
            self._answered and last is not None and message.stamp == (last.episode, last.step + 1)
        )
        self.observation, self._answered = message, False
        action = self._on_observation(message, continues)
        if action is not None:
            self.act(action)


def awaited_observation(node: BaseNode, last: Message | None) -> str:
    which = "no observation" if last is None else f"nothing after step {last.step}"
    topic = node.resolve_topic_name(OBSERVATION)
    return f"the world: {which} on '{topic}' (reliable, transient-local)"
