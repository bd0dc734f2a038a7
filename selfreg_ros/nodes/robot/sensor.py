"""selfreg_sensor: answers each arrival of the robot with an observation symbol."""

from collections.abc import Sequence

from selfreg_ros.nodes.base import BaseNode, run
from selfreg_ros.nodes.contract import OBSERVATION, IntPublisher, subscribe_ints
from selfreg_ros.nodes.robot.laser import subscribe_scans
from selfreg_ros.nodes.robot.wiring import (
    ARRIVAL,
    SCAN,
    SENSOR_ALIVE,
    declare_robot,
    send_heartbeats,
)
from selfreg_ros.robot.symbols import Arrival, Sensor


class SensorNode(BaseNode):
    event_driven = True

    def __init__(self) -> None:
        super().__init__("selfreg_sensor")
        robot = declare_robot(self)
        self._sensor = Sensor(robot.body, robot.sensor)
        self._observations = IntPublisher(self, OBSERVATION)
        subscribe_scans(self, lambda scan: self._publish(self._sensor.on_scan(scan)))
        subscribe_ints(self, ARRIVAL, self._on_arrival)
        send_heartbeats(self, SENSOR_ALIVE)

    def waiting_for(self) -> str | None:
        if self._sensor.scan is not None and self._sensor.due is None:
            return None
        return f"the laser: no fresh, usable scan on '{self.resolve_topic_name(SCAN)}'"

    def _on_arrival(self, data: Sequence[int]) -> None:
        try:
            arrival = Arrival.unpack(data)
        except ValueError as error:
            self.drop(ARRIVAL, error)
        else:
            self._publish(self._sensor.on_arrival(arrival))

    def _publish(self, observation: list[int] | None) -> None:
        if observation is not None:
            self._observations.send(observation)


def main() -> None:
    run(SensorNode)


if __name__ == "__main__":
    main()
