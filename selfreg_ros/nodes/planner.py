"""selfreg_planner: chooses each action, and takes the agent to goals."""

import json
from array import array

from std_msgs.msg import String

from selfreg_ros.model.hmm import NO_ACTION, NO_STATE
from selfreg_ros.nodes.base import TICK, run
from selfreg_ros.nodes.contract import ACTION, IntPublisher, subscribe_ints, subscribe_names
from selfreg_ros.nodes.core import AgentNode
from selfreg_ros.nodes.journal import NO_STAMP
from selfreg_ros.nodes.readout import Readout
from selfreg_ros.nodes.replica import CHOICE, HEARD, Heard, Replica
from selfreg_ros.planning.planner import Planner

STATUS_HISTORY = 10  # so that a goal's result is not overwritten before it is delivered
_LONGEST_ID = 9  # digits that always fit 32 bits


class PlannerNode(AgentNode):
    def __init__(self) -> None:
        super().__init__("selfreg_planner")
        self.prepare()
        self._planner = Planner(self.n_actions, self.seed, self.config)
        self._heard: Heard | None = None
        self._answered, self._recorded = NO_STAMP, NO_ACTION
        # A snapshot may be days old. Its step is answered only once the estimator confirms it.
        self._confirmed = False
        self._names: dict[str, int] = {}
        self._request: str | None = None  # the goal in the user's words
        self._goal_state = self._planner.goal.state

        self._choices, self._actions = IntPublisher(self, CHOICE), IntPublisher(self, ACTION)
        self._plans = IntPublisher(self, "plan")
        self._status = Readout(self, "goal_status", String, STATUS_HISTORY)
        self._replica = Replica(self, self.n_actions, self._planner.apply, self._on_update)
        subscribe_ints(self, HEARD, self._on_heard)
        subscribe_names(self, self._on_names)
        self.create_subscription(String, "goal", self._on_goal, 10)
        self.offer("cancel_goal", self._on_cancel)
        self.every(TICK, self._show_goal)
        self.while_heard(
            self._plans.publisher, TICK, lambda: self._plans.send(self._planner.plan())
        )

    def waiting_for(self) -> str | None:
        if self._replica.in_sync and not self._confirmed:
            return "selfreg_estimator: no word of an observation yet"
        return self._replica.waiting_for()

    def _on_update(self, whole: bool) -> None:
        self._confirmed &= not whole
        if self._planner.goal.state != self._goal_state:
            self._show_goal()
        self._answer()

    def _on_heard(self, data: array) -> None:
        if len(data) != len(Heard._fields) or not NO_ACTION <= data[2] < self.n_actions:
            self.drop(HEARD, f"expected [{', '.join(Heard._fields)}]")
            return
        self._heard = Heard(*data)
        self._answer()

    def _answer(self) -> None:
        stamp, heard = self._replica.stamp, self._heard
        if not self._replica.in_sync or heard is None:
            return
        if not self._confirmed:
            if heard[:2] != stamp:
                return
            self._confirmed = True
            if self._answered == NO_STAMP:
                self._take_over(heard)
        if stamp == self._answered or self._planner.resting:
            return
        action = self._planner.choose()
        # An earlier planner may have answered this step unheard, and the world obeys the first.
        doubtful = self._answered == NO_STAMP and not heard.witnessed and stamp[1] > 0
        self._send(stamp, action, NO_ACTION if doubtful else action)

    def _take_over(self, heard: Heard) -> None:
        """Go on where a planner that died left off."""
        if heard.goal != NO_STATE and self._request is None:
            self._request = str(heard.goal)
            self._planner.go_to(heard.goal)
        if heard.action != NO_ACTION:
            self._send(self._replica.stamp, heard.action, heard.action)

    def _send(self, stamp: tuple[int, int], action: int, recorded: int) -> None:
        self._answered, self._recorded = stamp, recorded
        self._send_choice()
        self._actions.send((*stamp, action))

    def _send_choice(self) -> None:
        goal = self._planner.goal
        target = goal.target if goal.state == "active" else NO_STATE
        self._choices.send((*self._answered, self._recorded, target))

    def _on_names(self, names: dict[str, int]) -> None:
        self._names = names

    def _on_goal(self, message: String) -> None:
        self._request = text = message.data.strip()
        is_id = text.isdecimal() and len(text) <= _LONGEST_ID
        self._planner.go_to(self._names.get(text, int(text) if is_id else NO_STATE))
        self._show_goal(even_unchanged=True)
        self._answer()

    def _on_cancel(self) -> tuple[bool, str]:
        was_active = self._planner.goal.state == "active"
        self._planner.cancel_goal()
        self._show_goal()
        return was_active, "cancelled" if was_active else "there is no active goal"

    def _show_goal(self, *, even_unchanged: bool = False) -> None:
        goal = self._planner.goal
        if even_unchanged or goal.state != self._goal_state:
            self._goal_state = goal.state
            self._send_choice()
            self.get_logger().info(f"goal '{self._request}': {goal.state}")
        text = json.dumps({"goal": self._request or "", **goal._asdict()}, ensure_ascii=False)
        self._status.show(text, even_unchanged=even_unchanged)


def main() -> None:
    run(PlannerNode)


if __name__ == "__main__":
    main()
