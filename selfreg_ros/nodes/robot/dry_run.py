"""selfreg_dry_run: logs what the robot makes of its scans. It has no way to move the robot."""

from selfreg_ros.nodes.base import BaseNode, run
from selfreg_ros.nodes.robot.laser import subscribe_scans
from selfreg_ros.nodes.robot.wiring import SCAN, declare_robot
from selfreg_ros.robot.dry_run import describe
from selfreg_ros.robot.scan import Scan

REPORT_PERIOD = 1.0  # seconds; slow enough to read


class DryRunNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("selfreg_dry_run")
        self._robot = declare_robot(self)
        self._scan: Scan | None = None
        subscribe_scans(self, self._keep)
        self.every(REPORT_PERIOD, self._report)

    def waiting_for(self) -> str | None:
        return None if self._scan else f"the laser: no scan on '{self.resolve_topic_name(SCAN)}'"

    def _keep(self, scan: Scan) -> None:
        self._scan = scan

    def _report(self) -> None:
        if self._scan is not None:
            self.get_logger().info(f"\n{describe(self._scan, self._robot)}")
        self._scan = None


def main() -> None:
    run(DryRunNode)


if __name__ == "__main__":
    main()
