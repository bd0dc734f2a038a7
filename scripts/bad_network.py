"""Two private network namespaces, joined by a link that drops packets. Nothing leaves them."""

import atexit
import fcntl
import os
import random
import select
import struct
import subprocess
import sys
import threading

from selfreg_ros.nodes.processes import NodeProcess

TUNSETIFF, IFF_TUN, IFF_NO_PI = 0x400454CA, 0x0001, 0x1000
INSIDE = "SELFREG_PRIVATE_NETWORK"  # holds the namespace that was left


def enter_private_network():
    """Start this program again in a network namespace that has no interface to the outside."""
    current = os.readlink("/proc/self/ns/net")
    if os.environ.setdefault(INSIDE, current) == current:
        os.execvp("unshare", ["unshare", "--map-root-user", "--net", sys.executable, *sys.argv])
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"


class BadLink:
    """Packets are relayed in Python between two TUN devices, since not every kernel has netem."""

    def __init__(self, loss, seed):
        self.cut, self.packets, self.lost = False, 0, 0
        self._loss, self._random = loss, random.Random(seed)
        holder = subprocess.Popen(
            ["unshare", "--net", "sh", "-c", "echo; exec cat"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        atexit.register(holder.kill)
        holder.stdout.readline()
        self._enter = ["nsenter", "--target", str(holder.pid), "--net"]
        self._ends = [_open_tun("near"), _open_tun("far")]
        subprocess.run(["ip", "link", "set", "far", "netns", str(holder.pid)], check=True)
        for prefix, name, host in (([], "near", 1), (self._enter, "far", 2)):
            for words in (
                "link set lo up",
                f"address add 192.0.2.{host}/24 dev {name}",
                f"link set {name} up multicast on",
                f"route add 224.0.0.0/4 dev {name}",
            ):
                subprocess.run([*prefix, "ip", *words.split()], check=True)
        threading.Thread(target=self._relay, daemon=True).start()

    def far_node(self, module, **parameters):
        enter = self._enter

        class FarNode(NodeProcess):
            def start(self):
                self.command = [*enter, *self.command]
                super().start()

        return FarNode(module, **parameters)

    def _relay(self):
        while True:
            for source in select.select(self._ends, [], [])[0]:
                packet = os.read(source, 1 << 16)
                lost = self._random.random() < self._loss
                if not self.cut:
                    self.packets, self.lost = self.packets + 1, self.lost + lost
                    if not lost:
                        os.write(self._ends[source == self._ends[0]], packet)


def _open_tun(name):
    device = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH", name.encode(), IFF_TUN | IFF_NO_PI))
    return device
