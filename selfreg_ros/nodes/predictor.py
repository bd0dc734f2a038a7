"""The predictive learner, playing the paddle game over the observation and action contract."""

from dataclasses import dataclass, field

from std_msgs.msg import String
from visualization_msgs.msg import MarkerArray

from selfreg_ros.errors import InputError
from selfreg_ros.nodes import markers
from selfreg_ros.nodes.base import BaseNode, run
from selfreg_ros.nodes.contract import OBSERVATION, Message, latched
from selfreg_ros.nodes.parameters import declare_config
from selfreg_ros.nodes.pong import CELL, FRAME_PERIOD, in_metres
from selfreg_ros.nodes.readout import Readout
from selfreg_ros.nodes.saving import ModelFile
from selfreg_ros.nodes.stepping import AgentSide
from selfreg_ros.predictors import PredictiveLearner
from selfreg_ros.predictors.paddle_adapter import PaddleAdapter
from selfreg_ros.predictors.storage import check_writable
from selfreg_ros.worlds.paddle import PaddleGame

REPORT_PERIOD = 1.0  # seconds between updates of `laws`
WARM_UP_STEPS = 10  # enough play to call every kernel once


@dataclass(frozen=True)
class PredictorConfig:
    seed: int = field(default=0, metadata={"help": "Seed of the softmax choices.", "min": 0})
    find_inputs: bool = field(
        default=False, metadata={"help": "Let predictors and selectors find their own inputs."}
    )


class PredictorNode(BaseNode):
    def __init__(self) -> None:
        super().__init__("selfreg_predictor")
        config = declare_config(self, PredictorConfig)
        adapter = PaddleAdapter(find_inputs=config.find_inputs)
        self._learner = PredictiveLearner(adapter, seed=config.seed)
        self._file = ModelFile(self, lambda path: check_writable(path, self._learner.model.banks))
        if self._file.stored:
            self._learner.load(self._file.stored)
        self._file.keep(self._learner.save, lambda: self._learner.model.version)
        _compile_kernels()
        self._laws = Readout(self, "laws", String)
        self._markers = self.create_publisher(MarkerArray, "markers", latched())
        self._side = AgentSide(self, self._answer)
        self.while_heard(self._markers, FRAME_PERIOD, self._draw)
        self.every(REPORT_PERIOD, self._report)

    def waiting_for(self) -> str | None:
        return self._side.waiting_for()

    def close(self) -> None:
        self._file.save_if_changed()

    def _answer(self, message: Message, continues: bool) -> int | None:
        if message.step == 0:
            self._learner.new_task()
        elif not continues:
            self._learner.new_episode()
        *variables, reward = message.symbol, *message.extra
        try:
            return self._learner.step(variables, reward)
        except InputError as error:
            self.drop(OBSERVATION, f"{error}, and then the reward")
            return None

    def _report(self) -> None:
        self._laws.show("\n".join(self._learner.laws()))

    def _draw(self) -> None:
        path = [ball[:2] for balls in self._learner.predicted_path() for ball in balls]
        goal = [] if self._learner.goal is None else [(self._learner.goal.position, -2)]
        colour = (0.0, 0.65, 0.45, 1)
        drawn = [
            markers.spheres("predicted_path", in_metres(path).reshape(-1, 2), CELL / 2, colour),
            markers.tiles("goal", in_metres(goal).reshape(-1, 2), CELL, colour),
        ]
        self._markers.publish(MarkerArray(markers=drawn))


def _compile_kernels() -> None:
    learner, game = PredictiveLearner(PaddleAdapter()), PaddleGame()
    for _ in range(WARM_UP_STEPS):
        game.step(learner.step(game.observe(), reward=1))


def main() -> None:
    run(PredictorNode)


if __name__ == "__main__":
    main()
