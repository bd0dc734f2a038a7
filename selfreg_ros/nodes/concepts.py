"""The concept agent on the observation and action contract, with commands and descriptions."""

import json
from dataclasses import dataclass, field

from std_msgs.msg import Bool, String

from selfreg_ros.concepts import ConceptAgent, ConceptConfig
from selfreg_ros.concepts.agent import MAX_MOTIONS
from selfreg_ros.concepts.formation import PLACE
from selfreg_ros.concepts.storage import check_writable
from selfreg_ros.errors import InputError
from selfreg_ros.nodes.base import BaseNode, run
from selfreg_ros.nodes.contract import OBSERVATION, Message
from selfreg_ros.nodes.parameters import declare_config
from selfreg_ros.nodes.readout import Readout
from selfreg_ros.nodes.saving import ModelFile
from selfreg_ros.nodes.stepping import AgentSide
from selfreg_ros.worlds.percept import Percept

PLACES_PERIOD = 1.0  # seconds between updates of `places`
KEPT_REPLIES = 10  # a quick command is answered twice in a row


@dataclass(frozen=True)
class ConceptsNodeConfig:
    n_actions: int = field(
        default=6, metadata={"help": "Number of motions.", "min": 1, "max": MAX_MOTIONS}
    )
    seed: int = field(default=0, metadata={"help": "Seed of every random choice.", "min": 0})


class ConceptsNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("selfreg_concepts")
        own, config = declare_config(self, ConceptsNodeConfig), declare_config(self, ConceptConfig)
        self._file = ModelFile(self, lambda path: check_writable(path, own.n_actions))
        _compile_kernels(config)
        if self._file.stored:
            self._agent = ConceptAgent.load(self._file.stored, own.seed, config)
        else:
            self._agent = ConceptAgent(own.n_actions, own.seed, config)
        self._file.keep(self._agent.save, lambda: self._agent.experience.clock)
        self._replies = Readout(self, "reply", String, KEPT_REPLIES)
        self._descriptions = Readout(self, "description", String)
        self._known = Readout(self, "known", Bool)
        self._places = Readout(self, "places", String)
        self.while_heard(self._places.publisher, PLACES_PERIOD, self._report_places)
        self.create_subscription(String, "command", self._obey, KEPT_REPLIES)
        self._side = AgentSide(self, self._answer)

    def waiting_for(self) -> str | None:
        return self._side.waiting_for()

    def close(self) -> None:
        self._file.save_if_changed()

    def _answer(self, message: Message, continues: bool) -> int | None:
        agent, was_active = self._agent, self._agent.task == "active"
        if not continues:
            agent.new_episode()
        try:
            self._side.act(agent.step(Percept.unpack((message.symbol, *message.extra))))
        except InputError as error:
            self.drop(OBSERVATION, error)
            return None
        if was_active and agent.task != "active":
            self._reply(agent.reply)
        self._descriptions.show(agent.describe())
        self._known.show(agent.known)
        return None

    def _obey(self, command: String) -> None:
        self._reply(self._agent.command(command.data))

    def _reply(self, text: str) -> None:
        self.get_logger().info(text)
        self._replies.show(text, even_unchanged=True)

    def _report_places(self) -> None:
        agent = self._agent
        if agent.concepts is None:
            return
        places: list[dict] = [
            {"name": agent.lexicon().name(PLACE, place), "cells": []}
            for place in range(agent.concepts.n_places)
        ]
        for cell, place in zip(agent.experience.cells, agent.concepts.places, strict=False):
            places[place]["cells"].append(cell.symbol)
        places.sort(key=lambda place: min(place["cells"], default=0))  # keeps colours steady
        self._places.show(json.dumps(places))


def _compile_kernels(config: ConceptConfig) -> None:
    agent = ConceptAgent(1, config=config)
    for cell in 0, 1, 0:
        agent.step(Percept(cell, (1,)))
        agent.form_concepts()


def main() -> None:
    run(ConceptsNode)


if __name__ == "__main__":
    main()
