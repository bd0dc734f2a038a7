"""Learn MiniGrid's FourRooms, in one fixed layout, through a view of 3 x 3 cells."""

import gymnasium
import numpy as np

from selfreg_ros import Agent
from selfreg_ros.worlds import World, is_exact, minimal, run_agent
from selfreg_ros.worlds.gym import GymSimulator

LAYOUT_SEED = 0
MAX_STEPS = 50_000


class Endless(gymnasium.Wrapper):
    """The goal becomes a green cell like any other: the task is the map, not the reward."""

    def step(self, action):
        observation, reward, _, truncated, info = self.env.step(action)
        return observation, reward, False, truncated, info


def make_simulator():
    env = gymnasium.make("minigrid:MiniGrid-FourRooms-v0", agent_view_size=3, max_steps=MAX_STEPS)
    env.action_space = gymnasium.spaces.Discrete(
        3
    )  # left, right, forward; there is nothing to carry
    return GymSimulator(Endless(env), LAYOUT_SEED, same_seed=True)


def true_world():
    """For scoring only: try every action in every pose of a second copy."""
    simulator = make_simulator()
    grid = simulator.env.unwrapped
    poses = [(*grid.agent_pos, grid.agent_dir)]
    symbols, successors = [], []
    for x, y, heading in poses:
        grid.agent_pos, grid.agent_dir = (x, y), heading
        symbols.append(simulator.symbol_of(grid.gen_obs()))
        successors.append([])
        for action in range(simulator.n_actions):
            grid.agent_pos, grid.agent_dir = (x, y), heading
            grid.step(action)
            if (pose := (*grid.agent_pos, grid.agent_dir)) not in poses:
                poses.append(pose)
            successors[-1].append(poses.index(pose))
    return minimal(World(np.array(symbols), np.array(successors)))


def main():
    simulator = make_simulator()
    agent = Agent(n_actions=simulator.n_actions)
    outcome = run_agent(agent, simulator, MAX_STEPS)
    truth = true_world()
    print(f"{outcome.steps:,} steps: {agent.status.summary}")
    print(f"{outcome.states} states of {truth.n_states}; exact: {is_exact(agent.graph(), truth)}")


if __name__ == "__main__":
    main()
