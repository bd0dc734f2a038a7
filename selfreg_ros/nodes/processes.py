"""Nodes as child processes on a private ROS domain, for the demo, benchmarks and tests."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

# Domains whose DDS ports lie above Linux's ephemeral range. Robots usually take 0 to 101.
PRIVATE_DOMAINS = range(215, 232)
# Seconds that a node has to exit after SIGINT; it may be compiling or saving.
EXIT_TIME = 60.0

_claims: list[socket.socket] = []


def isolate() -> None:
    """Keep this process and its children on loopback, in a domain that no other run has claimed."""
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_LOCALHOST_ONLY"):
        os.environ.pop(name, None)
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ["ROS_DOMAIN_ID"] = str(_claim_domain())


def _claim_domain() -> int:
    for domain in PRIVATE_DOMAINS:
        claim = socket.socket(socket.AF_UNIX)
        try:
            claim.bind(f"\0selfreg_ros-domain-{domain}")  # an abstract name dies with its process
        except OSError:
            claim.close()
        else:
            _claims.append(claim)
            return domain
    raise RuntimeError("every private ROS domain is in use by another demo, benchmark or test")


class NodeProcess:
    """`python -m module` with ROS parameters. Its output goes to a file, read with `output`."""

    def __init__(self, module: str, namespace: str = "", *arguments: str, **parameters: Any):
        self.module = module
        self.command = [sys.executable, "-m", module, "--ros-args", *arguments]
        if namespace:
            self.command += ["-r", f"__ns:=/{namespace.lstrip('/')}"]
        for name, value in parameters.items():
            self.command += ["-p", f"{name}:={json.dumps(value, default=str, ensure_ascii=False)}"]
        self._folder = tempfile.TemporaryDirectory(prefix="selfreg-")
        self._log = Path(self._folder.name, "output")
        self.start()

    def start(self) -> None:
        self._end_expected = False
        environment = {**os.environ, "ROS_LOG_DIR": self._folder.name}
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, env=environment)

    @property
    def output(self) -> str:
        return self._log.read_text(errors="replace")

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    @property
    def crashed(self) -> bool:
        """It ended in failure, and was neither killed nor waited for."""
        return not self._end_expected and self.process.poll() not in (None, 0, -signal.SIGKILL)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def stop(self, number: int = signal.SIGINT) -> int:
        """Signal the node, and return its exit code."""
        self.process.send_signal(number)
        return self.wait()

    def wait(self) -> int:
        self._end_expected = True
        try:
            return self.process.wait(EXIT_TIME)
        except subprocess.TimeoutExpired:
            self.kill()
            return self.process.returncode


def stop_all(nodes: list[NodeProcess]) -> list[int]:
    for node in nodes:
        node.process.send_signal(signal.SIGINT)
    return [node.wait() for node in nodes]
