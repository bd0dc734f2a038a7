"""The home as a world. An observation is [episode, step, *Percept.pack()]."""

import colorsys
import json
from dataclasses import dataclass, field

import numpy as np
from std_msgs.msg import String
from visualization_msgs.msg import Marker, MarkerArray

from selfreg_ros.nodes import markers
from selfreg_ros.nodes.base import BaseNode, run
from selfreg_ros.nodes.contract import latched
from selfreg_ros.nodes.parameters import declare_config
from selfreg_ros.nodes.readout import Readout
from selfreg_ros.nodes.stepping import RATE, WorldSide
from selfreg_ros.worlds.home import MOTIONS, Home
from selfreg_ros.worlds.home_plan import DRINK, FOOD, load_home
from selfreg_ros.worlds.percept import Percept

FRAME_PERIOD = 0.1  # seconds between drawings
GOLDEN = 0.618034  # hues this far apart stay distinct however many there are
GREY = (0.5, 0.5, 0.5, 1.0)


@dataclass(frozen=True)
class HomeConfig:
    world: str = field(default="home", metadata={"help": "A drawing, or home-ROWSxCOLUMNS."})
    seed: int = field(default=0, metadata={"help": "Seed of the home and its noise.", "min": 0})
    noise: float = field(
        default=0.1, metadata={"help": "Share of wrong looks and words.", "min": 0, "max": 1}
    )
    rate: float = field(default=30.0, metadata=RATE)


class HomeNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("selfreg_home")
        config = declare_config(self, HomeConfig)
        self._home = Home(load_home(config.world, config.seed), config.seed, noise=config.noise)
        self._floor: list[Marker] = []
        self._labels = 0
        self._paint([])
        self._rooms = Readout(self, "true_room", String)
        self._markers = self.create_publisher(MarkerArray, "world_markers", latched())
        self.while_heard(self._markers, FRAME_PERIOD, self._draw)
        self.create_subscription(String, "places", self._receive_places, latched())
        self.offer("move_food", self._move_food)
        self._side = WorldSide(
            self,
            len(MOTIONS),
            lambda motion: self._observe(self._home.step(motion)),
            rate=config.rate,
        )
        self._observe(self._home.sense())

    def waiting_for(self) -> str | None:
        return self._side.waiting_for()

    def _observe(self, percept: Percept) -> None:
        plan = self._home.plan
        self._rooms.show(plan.room_names[plan.rooms[percept.cell]])
        cell, *rest = percept.pack()
        self._side.observe(cell, rest)

    def _move_food(self) -> tuple[bool, str]:
        self._home.move_food()
        return True, ""

    def _receive_places(self, message: String) -> None:
        """The agent knows which cells belong together, and only the world knows where they lie."""
        try:
            self._paint(json.loads(message.data))
        except (ValueError, TypeError, KeyError, IndexError) as error:
            self.drop("places", f'expected [{{"name": ..., "cells": [...]}}, ...]: {error}')

    def _paint(self, places: list[dict]) -> None:
        positions = self._home.plan.positions
        colours = np.tile(GREY, (len(positions), 1))
        labels: list[Marker] = []
        for number, place in enumerate(places):
            cells = np.array(place["cells"], int)
            colours[cells, :3] = colorsys.hsv_to_rgb(number * GOLDEN % 1, 0.5, 0.9)
            if len(cells):
                centre = (*positions[cells].mean(axis=0), 0.6)
                name = str(place["name"] or "?")
                labels.append(markers.label("names", len(labels), name, centre, 0.5, (1, 1, 1, 1)))
        self._labels = max(self._labels, len(labels))
        stale = [
            Marker(ns="names", id=k, action=Marker.DELETE) for k in range(len(labels), self._labels)
        ]
        walls = markers.segments(
            "walls", self._home.plan.grid.wall_segments(), 0.1, (0.1, 0.1, 0.1, 1)
        )
        self._floor = [markers.tiles("floor", positions, 0.96, colours), walls, *labels, *stale]

    def _draw(self) -> None:
        home, positions = self._home, self._home.plan.positions
        drawn = [
            markers.spheres("food", positions[home.things == FOOD], 0.4, (0.85, 0.35, 0.0, 1)),
            markers.spheres("drink", positions[home.things == DRINK], 0.4, (0.0, 0.45, 0.7, 1)),
            markers.spheres("robot", positions[[home.cell]], 0.7, (1, 1, 1, 1)),
        ]
        self._markers.publish(MarkerArray(markers=[*self._floor, *drawn]))


def main() -> None:
    run(HomeNode)


if __name__ == "__main__":
    main()
