"""selfreg_display: RViz markers and clicked goals, in a process that no step waits for."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, PointStamped, PoseStamped
from std_msgs.msg import Float64MultiArray, Int32MultiArray, String
from visualization_msgs.msg import Marker, MarkerArray

from selfreg_ros.nodes import markers
from selfreg_ros.nodes.base import TICK, BaseNode, run
from selfreg_ros.nodes.contract import latched, subscribe_names
from selfreg_ros.nodes.tables import Chart, from_message
from selfreg_ros.report.placement import beside_neighbours, free_layout, spread, true_states
from selfreg_ros.worlds import World

EDGE, STATE, PROVISIONAL = (0.5, 0.6, 0.75, 1.0), (0.3, 0.6, 1.0, 1.0), (1.0, 0.6, 0.1, 1.0)
OPEN_END, BELIEF, PLAN = (1.0, 0.9, 0.2, 0.4), (1.0, 0.2, 0.3), (0.2, 0.9, 0.4, 1.0)
TEXT = (1.0, 1.0, 1.0, 1.0)
NICENESS = 10  # on shared cores, the nodes that take steps go first
FAINTEST_BELIEF = 0.15  # opacity; a belief spread over many states must still show


def place(chart: Chart, truth: Chart | None) -> np.ndarray:
    """(states, 2): true positions when simulating, else by the learned laws, else by the graph."""
    known = chart.places
    if truth is not None and truth.successors.shape[1] == chart.successors.shape[1]:
        twins = true_states(chart, World(truth.symbols, truth.successors))
        known = np.where(twins[:, None] >= 0, truth.places[twins], np.nan)
    if not np.isfinite(known).any():
        return spread(free_layout(chart.successors))
    sources, actions = np.nonzero(chart.successors >= 0)
    return spread(beside_neighbours(known, sources, chart.successors[sources, actions]))


def graph_markers(chart: Chart, places: np.ndarray) -> list[Marker]:
    sources, actions = np.nonzero(chart.successors >= 0)
    pairs = np.sort(np.column_stack([sources, chart.successors[sources, actions]]), axis=1)
    pairs = np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0)
    return [
        markers.segments("transitions", places[pairs], 0.05, EDGE),
        markers.spheres("states", places[~chart.provisional], 0.25, STATE),
        markers.spheres("provisional", places[chart.provisional], 0.25, PROVISIONAL),
        markers.tiles("open_ends", places[chart.open_ends > 0], 0.6, OPEN_END),
    ]


class DisplayNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("selfreg_display")
        self._feeds: list[Any] = []
        self._chart: Chart | None = None
        self._truth: Chart | None = None
        self._stale = False
        self._places: dict[int, np.ndarray] = {}  # by state id, as last drawn
        self._belief = np.zeros((0, 2))
        self._plan: list[int] = []
        self._names: dict[str, int] = {}
        # Two topics, so that the large graph is not sent again each time the agent moves.
        self._graph_markers = self.create_publisher(MarkerArray, "markers", latched())
        self._live_markers = self.create_publisher(MarkerArray, "live_markers", latched())
        self._goals = self.create_publisher(String, "goal", 10)
        self.create_subscription(PoseStamped, "goal_pose", lambda m: self._go(m.pose.position), 10)
        self.create_subscription(PointStamped, "clicked_point", lambda m: self._go(m.point), 10)
        subscribe_names(self, self._on_names)
        self.every(TICK, self._listen_while_watched)
        self.while_heard(self._graph_markers, TICK, self._draw_graph)
        self.while_heard(self._live_markers, TICK, self._draw_agent)

    def waiting_for(self) -> str | None:
        return "selfreg_learner's graph" if self._feeds and self._chart is None else None

    def _listen_while_watched(self) -> None:
        """The agent nodes work for a display only while it subscribes."""
        watched = self._graph_markers.get_subscription_count() > 0
        if watched and not self._feeds:
            self._feed("graph", Float64MultiArray, self._on_chart)
            self._feed("true_graph", Float64MultiArray, self._on_truth)
            self._feed("belief", Float64MultiArray, self._on_belief)
            self._feed("plan", Int32MultiArray, self._on_plan)
        while self._feeds and not watched:
            self.destroy_subscription(self._feeds.pop())

    def _feed(self, topic: str, kind: type, callback: Callable[[Any], None]) -> None:
        def receive(message: Any) -> None:
            try:
                callback(message)
            except ValueError as error:
                self.drop(topic, error)

        self._feeds.append(self.create_subscription(kind, topic, receive, latched()))

    def _on_chart(self, message: Float64MultiArray) -> None:
        self._chart, self._stale = Chart.unpack(message), True

    def _on_truth(self, message: Float64MultiArray) -> None:
        self._truth, self._stale = Chart.unpack(message), True

    def _on_belief(self, message: Float64MultiArray) -> None:
        self._belief = from_message(message, 2)

    def _on_plan(self, message: Int32MultiArray) -> None:
        self._plan = list(message.data)

    def _on_names(self, names: dict[str, int]) -> None:
        self._names = names

    def _draw_graph(self) -> None:
        if self._stale and self._chart is not None and len(self._chart.ids):
            self._stale = False
            places = place(self._chart, self._truth)
            self._places = dict(zip(self._chart.ids.tolist(), places, strict=True))
            self._graph_markers.publish(MarkerArray(markers=graph_markers(self._chart, places)))

    def _draw_agent(self) -> None:
        ids, shares = self._belief[:, 0], self._belief[:, 1]
        colours = [(*BELIEF, max(share, FAINTEST_BELIEF)) for share in shares]
        drawn = [
            Marker(ns="all", action=Marker.DELETEALL),  # a name may have gone
            markers.spheres("belief", self._places_of(ids), 0.55, np.reshape(colours, (-1, 4))),
            markers.path("plan", self._places_of(self._plan), 0.14, PLAN),
        ]
        for number, (name, state) in enumerate(self._names.items()):
            if state in self._places:
                point = (*self._places[state], 0.6)
                drawn.append(markers.label("names", number, name, point, 0.5, TEXT))
        self._live_markers.publish(MarkerArray(markers=drawn))

    def _places_of(self, ids: Any) -> np.ndarray:
        nowhere = np.full(2, np.nan)  # a state newer than the last drawn graph
        return np.reshape([self._places.get(state, nowhere) for state in ids], (-1, 2))

    def _go(self, point: Point) -> None:
        if not self._places or not np.isfinite([point.x, point.y]).all():
            self.get_logger().warning("ignored a click: there is no drawn state near it")
            return
        ids = list(self._places)
        distances = np.linalg.norm(self._places_of(ids) - (point.x, point.y), axis=1)
        self._goals.publish(String(data=str(ids[distances.argmin()])))


def main() -> None:
    os.nice(NICENESS)
    run(DisplayNode)


if __name__ == "__main__":
    main()
