"""The agent that joins it all: trial and error when unknown, plans over concepts when known."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from selfreg_ros.concepts.dynamics import Dynamics
from selfreg_ros.concepts.experience import NONE, Experience, Step
from selfreg_ros.concepts.formation import Concepts
from selfreg_ros.concepts.pursuit import Goal, Pursuit
from selfreg_ros.concepts.speech import describe_goal, describe_pursuit, goal_of
from selfreg_ros.concepts.storage import load_life, save_life
from selfreg_ros.concepts.words import Lexicon
from selfreg_ros.errors import InputError
from selfreg_ros.qlearning import QLearner
from selfreg_ros.worlds.percept import MAX_NEEDS, Percept

MAX_MOTIONS = 64
# Values start above nothing and below a meal, so that everything is tried until a meal is found.
Q_SETTINGS = {"rate": 1.0, "discount": 0.95, "epsilon": 0.05, "initial": 1.0}
# Concepts are formed anew when experience has grown by this share, or news has waited this long.
GROWTH, PATIENCE = 0.25, 200
LOST_STEPS = 200  # in all, that a command may go without a plan before it is given up


@dataclass(frozen=True)
class ConceptConfig:
    online: bool = field(
        default=True,
        metadata={"help": "Form concepts while living. Otherwise wait for the first command."},
    )
    hdp: bool = field(
        default=False, metadata={"help": "Let an HDP-HMM find the states of the concept dynamics."}
    )


class ConceptAgent:
    """Give `step` each percept, and make the motion that it returns.

    A command comes before a need, and with neither the agent explores. `reply` is its latest
    answer about a command, and `task` is idle, refused, active, done or failed.
    """

    def __init__(self, n_motions: int, seed: int = 0, config: ConceptConfig | None = None) -> None:
        if not 1 <= n_motions <= MAX_MOTIONS:
            raise InputError(f"n_motions must be from 1 to {MAX_MOTIONS}, not {n_motions}")
        self.seed, self.config = seed, config or ConceptConfig()
        self.experience = Experience(n_motions)
        self.q_learner = QLearner(n_motions, seed=seed, **Q_SETTINGS)
        self.concepts: Concepts | None = None
        self.dynamics: Dynamics | None = None
        self.pursuit: Pursuit | None = None
        self.known, self.mode = False, "trial and error"
        self.task, self.reply = "idle", ""
        self.here, self._need = NONE, 0
        self._command, self._lost_for = "", 0
        self._last: Step | None = None
        self._formed_at = 0
        self._lexicon: tuple[int, Lexicon] | None = None

    def step(self, percept: Percept) -> int:
        self._learn(percept)
        if self.config.online and self._has_news():
            self.form_concepts()
        motion = self._choose(percept)
        self._last = Step(motion, self.here, percept.look)
        return motion

    def new_episode(self) -> None:
        """The robot may be anywhere. What it has learned is kept, and so is a command."""
        self._last, self.pursuit = None, None

    def command(self, text: str) -> str:
        """Start on a command, or say why not. An empty one cancels."""
        if not text.strip():
            self._finish("idle", "Cancelled." if self._command else "I have no command to cancel.")
            return self.reply
        if self.experience.news or self.concepts is None:
            self.form_concepts()
        try:
            if self.concepts is None:
                raise InputError("I know no words yet.")
            lexicon = self.lexicon(fresh=True)
            goal = goal_of(text, lexicon, self.concepts, self.experience)
        except InputError as refusal:
            self.task, self.reply = "active" if self._command else "refused", str(refusal)
            return self.reply
        self.task, self.reply = "active", f"Starting: {describe_goal(goal, lexicon)}."
        self._command, self._lost_for, self.pursuit = text, 0, self._pursuit_of(goal)
        return self.reply

    def describe(self) -> str:
        """What it is doing, in the words that it has learned."""
        if self.mode == "plan" and self.pursuit is not None:
            return describe_pursuit(self.pursuit, self.here, self.lexicon())
        return "exploring" if self.mode == "explore" else "trying things out"

    def form_concepts(self) -> None:
        """Learn the concepts and their dynamics from all experience so far."""
        experience = self.experience
        if experience.moves:
            self.concepts = Concepts(experience, self.seed)
            self.dynamics = Dynamics(experience, self.concepts, self.config.hdp, self.seed)
            experience.news, self._formed_at = 0, experience.clock
            self.pursuit = self._lexicon = None  # their concepts are numbered differently now

    def lexicon(self, fresh: bool = False) -> Lexicon:
        clock = self.experience.clock
        if self._lexicon is None or clock > self._lexicon[0] + (0 if fresh else PATIENCE):
            learned = self.concepts.lexicon(self.experience) if self.concepts else Lexicon([], {})
            self._lexicon = clock, learned
        return self._lexicon[1]

    def save(self, path: str | Path) -> None:
        save_life(path, self.experience, self.q_learner.values)

    @classmethod
    def load(
        cls, path: str | Path, seed: int = 0, config: ConceptConfig | None = None
    ) -> "ConceptAgent":
        experience, values = load_life(path)
        agent = cls(experience.n_motions, seed, config)
        agent.experience = experience
        agent.q_learner.reserve(len(values))
        agent.q_learner.values[:] = values
        agent.form_concepts()
        return agent

    def _learn(self, percept: Percept) -> None:
        experience, last = self.experience, self._last
        experience.check(percept)
        if last is not None:
            self._reconsider(last, percept.swallowed)
        self.here = experience.record(last, self._need, percept)
        if last is not None:
            after = NONE if percept.reward > 0 else self.here * MAX_NEEDS + percept.need
            state = last.cell * MAX_NEEDS + self._need
            self.q_learner.learn(state, last.motion, percept.reward, after)
        if (percept.swallowed or percept.need != self._need) and not self._command:
            self.pursuit = None
        self._need = percept.need

    def _reconsider(self, last: Step, swallowed: bool) -> None:
        """Forget the looks at a cell that a meal, or the lack of one, belies."""
        concepts, experience = self.concepts, self.experience
        if concepts and last.motion in experience.meals and last.motion not in experience.moving:
            looks = experience.cells[last.cell].looks
            edible = concepts.objects_for(concepts.motions[last.motion])
            if (concepts.voted_object(looks) in edible) != swallowed:
                looks.clear()
                looks.append(
                    last.look if swallowed else concepts.objects.index(concepts.usual_object)
                )

    def _has_news(self) -> bool:
        experience = self.experience
        waited = experience.clock - self._formed_at
        return experience.news > (0 if waited > PATIENCE else GROWTH * len(experience.moves))

    def _choose(self, percept: Percept) -> int:
        belief = np.empty(0)
        if self.dynamics is not None:
            belief, self.known = self.dynamics.estimate(self.experience)
            # A plan that has predicted this very cell explains it, whatever the concepts say.
            self.known |= self.pursuit is not None and self.pursuit.is_on_track(self.here)
        if self._command:
            self._follow_command(percept)
        if self._need and not self._command and self.pursuit is None:
            self.pursuit = self._pursuit_of_need()
        if self.known and self.pursuit is not None and not self.pursuit.exhausted:
            motion = self.pursuit.next_motion(self.here, belief)
            if motion is not None:
                self.mode = "plan"
                return motion
        self._lost_for += 1
        if self._command or (self.config.online and self.known):
            motion = self.experience.explore(
                self.here, patrol=not self._need or bool(self._command)
            )
            if motion is not None:
                self.mode = "explore"
                return motion
        self.mode = "trial and error"
        return self.q_learner.choose(self.here * MAX_NEEDS + self._need)

    def _follow_command(self, percept: Percept) -> None:
        assert self.concepts is not None
        if self.pursuit is None:
            try:
                goal = goal_of(self._command, self.lexicon(), self.concepts, self.experience)
            except InputError as refusal:
                return self._finish("failed", str(refusal))
            self.pursuit = self._pursuit_of(goal)
        pursuit = self.pursuit
        what = describe_goal(pursuit.goal, self.lexicon())
        if pursuit.is_done(self.here, self._last if percept.swallowed else None):
            self._finish("done", f"Done: {what}.")
        elif pursuit.exhausted:
            self._finish("failed", f"Failed: {what}. I searched, and found none.")
        elif self._lost_for > LOST_STEPS:
            self._finish("failed", f"Failed: {what}. I found no way there.")

    def _finish(self, task: str, reply: str) -> None:
        self.task, self.reply, self._command, self.pursuit = task, reply, "", None

    def _pursuit_of(self, goal: Goal) -> Pursuit:
        assert self.concepts is not None and self.dynamics is not None
        return Pursuit(goal, self.experience, self.concepts, self.dynamics)

    def _pursuit_of_need(self) -> Pursuit | None:
        """None until the motion that meets the need has a concept of its own."""
        concepts, remedy = self.concepts, self.experience.remedy(self._need)
        if concepts is None or remedy is None:
            return None
        motion = int(concepts.motions[remedy])
        objects = concepts.objects_for(motion)
        if not objects or concepts.motion_for(motion) != remedy:
            return None
        return self._pursuit_of(Goal(objects=objects, motion=motion))
