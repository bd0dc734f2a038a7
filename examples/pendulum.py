"""Swing a pendulum up by planning on a model learned from its angle alone.

Gymnasium's Pendulum-v1 is discretised: a torque is held for 0.3 s, and then angle and speed are
rounded to a grid. The agent sees the angle's bin. Speed is hidden, and there is no reward.
"""

import gymnasium
import numpy as np

from selfreg_ros import Agent
from selfreg_ros.worlds import run_agent
from selfreg_ros.worlds.gym import GymSimulator

ANGLES = 12  # bins of 30 degrees; 0 is upright
SPEED_STEP = 2.0  # rad/s
TORQUES = (-2.0, 0.0, 2.0)  # too weak to lift it in one swing
COAST = TORQUES.index(0.0)
TICKS = 6  # of 0.05 s


class DiscretePendulum(gymnasium.Wrapper):
    def __init__(self):
        super().__init__(gymnasium.make("Pendulum-v1").unwrapped)
        self.action_space = gymnasium.spaces.Discrete(len(TORQUES))
        self.observation_space = gymnasium.spaces.Discrete(ANGLES)

    def reset(self, *, seed=None, options=None):
        self.env.reset(seed=seed)
        return self._round(np.pi, 0.0), {}

    def step(self, action):
        for _ in range(TICKS):
            self.env.step([TORQUES[action]])
        return self._round(*self.env.state), 0.0, False, False, {}

    def _round(self, angle, speed):
        angle_bin = round(angle / (2 * np.pi) * ANGLES) % ANGLES
        speed = round(speed / SPEED_STEP) * SPEED_STEP
        self.env.state = np.array([angle_bin * 2 * np.pi / ANGLES, speed])
        return angle_bin


def resting_state(agent, angle_bin):
    """The id of the learned state that shows this angle and stays there without torque."""
    graph = agent.graph()
    stays = graph.successors[:, COAST] == np.arange(len(graph.symbols))
    return int(graph.ids[stays & (graph.symbols == angle_bin)][0])


def travel(agent, pendulum, angle_bin):
    """Send the agent to rest at an angle. Returns the angles on the way, in degrees."""
    agent.go_to(resting_state(agent, angle_bin))
    angles = []
    for _ in range(1000):
        angles.append(pendulum.symbol * 360 // ANGLES)
        action = agent.step(pendulum.symbol)
        if agent.goal.state != "active":
            agent.last_action = COAST  # stay there, whatever the agent would do next
            pendulum.step(COAST)
            break
        pendulum.step(action)
    return angles


def main():
    pendulum = GymSimulator(DiscretePendulum())
    agent = Agent(n_actions=pendulum.n_actions)
    outcome = run_agent(agent, pendulum, max_steps=50_000)
    print(f"{outcome.states} states after {outcome.steps:,} steps: {agent.status.summary}")
    travel(agent, pendulum, ANGLES // 2)
    angles = travel(agent, pendulum, 0)
    print(f"{agent.goal.state} in {len(angles) - 1} steps, through the angles {angles}")


if __name__ == "__main__":
    main()
