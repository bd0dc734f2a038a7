"""selfreg_learner: the local and global updates, the names of states, and the model file."""

import json
from array import array
from pathlib import Path

import numpy as np
from std_msgs.msg import Float64MultiArray, String

from selfreg_ros.errors import InputError
from selfreg_ros.estimation.estimator import Estimator
from selfreg_ros.learning.learner import Learner
from selfreg_ros.model.hmm import NO_ACTION
from selfreg_ros.model.messages import Estimate, Update
from selfreg_ros.nodes.base import TICK, run
from selfreg_ros.nodes.contract import IntPublisher, fresh_number, latched, subscribe_ints
from selfreg_ros.nodes.core import AgentNode
from selfreg_ros.nodes.journal import NO_STAMP, Journal
from selfreg_ros.nodes.readout import Readout
from selfreg_ros.nodes.replica import ESTIMATE, ESTIMATE_HEAD, RESYNC, UPDATE, body
from selfreg_ros.nodes.saving import ModelFile
from selfreg_ros.nodes.tables import Chart
from selfreg_ros.storage import load_learner, save_learner

CHART_PERIOD = 0.3  # seconds; as often as is worth redrawing a map
UPDATE_HISTORY = 10  # kept for a replica that lags; one that lags more asks for a snapshot


class LearnerNode(AgentNode):
    def __init__(self) -> None:
        super().__init__("selfreg_learner")
        self._file = ModelFile(self, lambda path: None)  # opening the journal tests the folder
        self.prepare()
        self._id, self._serial, self._stamp = fresh_number(), 0, NO_STAMP
        self._journal = Journal(self._file.path) if self._file.path else None
        self._unsaved = self._mid_step = False
        self._edits = 0  # of anything that the file holds
        try:
            self._restore()
        except InputError:
            if self._journal:
                self._journal.close(remove=not self._journal.path.stat().st_size)
            raise

        self._charted = -1
        self._updates = IntPublisher(self, UPDATE, UPDATE_HISTORY)
        self._names, self._laws = Readout(self, "names", String), Readout(self, "laws", String)
        self._charts = self.create_publisher(Float64MultiArray, "graph", latched())
        subscribe_ints(self, ESTIMATE, self._on_estimate)
        subscribe_ints(self, RESYNC, lambda _: self._send(self._learner.snapshot()), depth=1)
        self.create_subscription(String, "name_state", self._on_name, 10)
        self.every(TICK, self._show_names)
        self.while_heard(self._charts, CHART_PERIOD, self._publish_chart)
        self.while_heard(self._laws.publisher, CHART_PERIOD, self._show_laws)
        self._send(self._learner.snapshot())

    def waiting_for(self) -> str | None:
        return None if self._serial else "selfreg_estimator: no estimate yet"

    def close(self) -> None:
        if not self._mid_step:  # a step that raised may have left the model half changed
            self._file.save_if_changed()
        if self._journal:
            self._journal.close(remove=not (self._unsaved or self._mid_step))

    def _restore(self) -> None:
        """Load the model file, then learn again the steps that came after its last save."""
        if stored := self._file.stored:
            self._learner = load_learner(stored, n_actions=self.n_actions, config=self.config)
        else:
            self._learner = Learner(self.n_actions, self.seed, self.config)
        self._file.keep(self._write, lambda: self._edits)
        if self._journal is None:
            return
        self._stamp, records = self._journal.read()
        estimator = Estimator(self.n_actions, self.seed, self.config)
        estimator.apply(self._learner.snapshot())
        for episode, step, action, symbol in records:
            if not NO_ACTION <= action < self.n_actions or symbol < 0:
                raise InputError(f"{self._journal.path}: the file is damaged")
            estimator.apply(self._learner.learn(action, symbol, estimator.estimate(action, symbol)))
            self._stamp = episode, step
        if stored:
            self.get_logger().info(f"loaded {stored}, and {len(records)} later steps")
        self._edits += 1
        self._file.save_if_changed()  # the journal needs a file to continue

    def _write(self, path: Path) -> None:
        assert self._journal is not None
        self._unsaved = True
        save_learner(self._learner, path)
        self._unsaved = False
        try:
            self._journal.restart(self._stamp)
        except OSError as error:
            self._report(error)

    def _report(self, error: OSError) -> None:
        self.get_logger().error(f"steps are not journalled until the next save: {error.strerror}")

    def _on_estimate(self, data: array) -> None:
        try:
            learner, serial, episode, step, action, symbol = data[:ESTIMATE_HEAD]
            estimate = Estimate.unpack(body(data, ESTIMATE_HEAD))
        except ValueError as error:
            self.drop(ESTIMATE, error)
            return
        if learner != self._id or serial != self._serial:  # a repeat, or meant for a predecessor
            return
        self._mid_step = True
        update = self._learner.learn(action, symbol, estimate)
        self._mid_step = False
        self._serial, self._stamp = serial + 1, (episode, step)
        self._edits += 1
        if self._journal:
            try:
                self._journal.append(episode, step, action, symbol)
            except OSError as error:
                self._report(error)
        self._send(update)

    def _send(self, update: Update) -> None:
        head = (self._id, self._serial, update.whole, self.n_actions, *self._stamp)
        self._updates.send(head, update.pack().tobytes())

    def _on_name(self, message: String) -> None:
        name = message.data.strip()
        try:
            state = self._learner.name_state(name)
        except InputError as error:
            self.get_logger().warning(str(error))
        else:
            self.get_logger().info(f"state {state} is now called '{name}'")
            self._edits += 1
            self._file.save_if_changed()  # the journal holds steps only
            self._show_names()

    def _show_names(self) -> None:
        self._names.show(json.dumps(self._learner.names, ensure_ascii=False))

    def _show_laws(self) -> None:
        self._laws.show("\n".join(self._learner.laws()))

    def _publish_chart(self) -> None:
        if self._charted != self._serial:
            self._charted = self._serial
            graph, places = self._learner.model.graph(), self._learner.layout()
            if places is None:
                places = np.full((len(graph.ids), 2), np.nan)
            open_ends = (graph.open_ends & (graph.successors < 0)).sum(axis=1)
            columns = (graph.symbols, graph.provisional, open_ends, places, graph.successors)
            self._charts.publish(Chart(graph.ids, *columns).pack())


def main() -> None:
    run(LearnerNode)


if __name__ == "__main__":
    main()
