"""Learn a world with the four nodes as real processes, and say when the model became exact."""

import argparse
import sys
from pathlib import Path

from tqdm import tqdm

from selfreg_ros.errors import BAD_INPUT_EXIT, INTERRUPTED_EXIT, InputError
from selfreg_ros.model.model import Model
from selfreg_ros.nodes.probe import AGENT_NODES, BACKLOG, NodeDied, Probe
from selfreg_ros.nodes.processes import isolate
from selfreg_ros.nodes.replica import Replica
from selfreg_ros.report.picture import save_picture
from selfreg_ros.warming import warm_up
from selfreg_ros.worlds import Scorer, Simulator, load_world
from selfreg_ros.worlds.scoring import default_budget


def demo(spec: str, seed: int, picture: Path) -> bool:
    world = load_world(spec, seed)
    model, simulator = Model(world.n_actions), Simulator(world)
    scorer, budget = Scorer(simulator), default_budget(simulator)
    print(f"Learning {world.name} with four ROS 2 nodes. The first start compiles for a minute.")
    warm_up()  # before the progress bar, and before any wait with a deadline
    isolate()
    bar = tqdm(
        total=scorer.world_states,
        unit=" states",
        bar_format="{l_bar}{bar}| {n}/{total}{unit}{postfix}",
    )

    def score(_whole: bool) -> None:
        simulator.steps = max(replica.stamp[1], 0)  # the scorer's clock; the world runs elsewhere
        if scorer.due or model.done:
            exact = scorer.look(model.graph())
            bar.n = min(model.outlook.n_states, bar.total)
            bar.set_postfix_str(f"step {simulator.steps}" + (", exact, checking" if exact else ""))

    with bar, Probe() as probe:
        replica = Replica(probe.node, world.n_actions, model.apply, score, BACKLOG)
        for module in AGENT_NODES:
            probe.start(module, n_actions=world.n_actions, seed=seed)
        probe.wait_until(lambda: replica.in_sync)
        probe.start("world", world=spec, seed=seed)
        probe.wait_until(lambda: model.done or simulator.steps >= budget)

    graph = model.graph()
    if exact := scorer.look(graph):
        verdict = f"exact at step {scorer.exact_at}, with {len(graph.ids)} states"
    else:
        verdict = f"not exact: {len(graph.ids)} states for the world's {scorer.world_states}"
    picture.parent.mkdir(parents=True, exist_ok=True)
    save_picture(picture, graph, world=world, title=f"{world.name}: {verdict}")
    ending = "was done" if model.done else "was stopped"
    print(f"The model is {verdict}. The agent {ending} at step {simulator.steps}.")
    print(f"Picture: {picture}")
    return exact


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("world", nargs="?", default="maze-20x30", help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--picture", type=Path, default=Path("out/demo.png"), metavar="FILE")
    args = parser.parse_args()
    if args.seed < 0:
        parser.error("the seed must not be negative")
    try:
        return 0 if demo(args.world, args.seed, args.picture) else 1
    except (InputError, NodeDied, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return BAD_INPUT_EXIT
    except KeyboardInterrupt:
        return INTERRUPTED_EXIT


if __name__ == "__main__":
    sys.exit(main())
