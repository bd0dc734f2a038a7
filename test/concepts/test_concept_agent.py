from copy import deepcopy
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

from selfreg_ros.concepts import ConceptAgent, ConceptConfig
from selfreg_ros.concepts.dynamics import Dynamics, viterbi_scores
from selfreg_ros.concepts.words import Lexicon
from selfreg_ros.errors import InputError
from selfreg_ros.experiments.home_trials import Task, adjusted_rand_index, live, serve
from selfreg_ros.worlds.home import Home
from selfreg_ros.worlds.home_plan import DRINK, FOOD, NOTHING, load_home
from selfreg_ros.worlds.percept import Percept
from selfreg_ros.worlds.world import distances_from

VERSION_1 = Path(__file__).with_name("data") / "home-v1.zip"  # 1,500 steps in "home", seed 0


@pytest.fixture(scope="module")
def raised():
    agent, home = ConceptAgent(6, seed=1), Home(load_home("home"), seed=1)
    live(agent, home, 2500)
    agent.form_concepts()
    return agent, home


@pytest.fixture
def life(raised):
    return deepcopy(raised)


def carry_out(agent, home, command):
    agent.new_episode()
    agent.command(command)
    percept = home.sense()
    for _ in range(400):
        motion = agent.step(percept)
        if agent.task != "active":
            break
        percept = home.step(motion)
    return agent.reply


def test_adjusted_rand_index_on_a_worked_example():
    assert adjusted_rand_index([0, 0, 1, 1], [0, 0, 1, 2]) == pytest.approx(4 / 7)


def test_concepts_are_the_true_classes(raised):
    agent, home = raised
    rooms = [home.plan.rooms[cell.symbol] for cell in agent.experience.cells]
    assert len(rooms) == 70
    assert adjusted_rand_index(rooms, agent.concepts.places) > 0.8
    assert adjusted_rand_index([0, 0, 0, 0, 1, 2], agent.concepts.motions) == 1
    assert adjusted_rand_index([0, 1, 1, 1, 2, 2, 2], agent.concepts.objects[:7]) == 1


@pytest.mark.parametrize("hdp", [False, True])
def test_needs_and_commands_are_served_by_short_routes(life, hdp):
    agent, home = life
    agent.dynamics = Dynamics(agent.experience, agent.concepts, hdp, seed=0)
    taken = shortest = 0
    for task in Task(FOOD), Task(DRINK), Task(DRINK, "lounge"), Task(NOTHING, "bathroom"):
        for start in 1, 35, 60:
            steps, served = serve(agent, home, task, start)
            assert served
            taken += steps
            shortest += distances_from(home.plan.world, start)[task.cells(home)].min()
            shortest += task.thing != NOTHING
    assert taken <= 1.15 * shortest


def test_moved_food_is_sought_in_its_room_and_then_remembered(life):
    agent, home = life
    home.move_food()
    steps, served = serve(agent, home, Task(FOOD), 60)
    assert served and steps < 50
    shortest = distances_from(home.plan.world, 60)[home.things == FOOD].min() + 1
    assert serve(agent, home, Task(FOOD), 60)[0] <= shortest + 2


def test_it_plans_again_when_it_is_carried_off(life):
    agent, home = life
    home.cell = 60
    agent.new_episode()
    agent.command("go kitchen")
    home.step(agent.step(home.sense()))
    home.cell = 9
    percept = home.sense()
    for _ in range(25):
        motion = agent.step(percept)
        percept = home.step(motion) if agent.task == "active" else percept
    assert agent.task == "done"
    assert home.plan.room_names[home.plan.rooms[home.cell]] == "kitchen"


def test_it_says_what_it_is_doing_in_learned_words(life):
    agent, home = life
    home.cell = 60
    agent.new_episode()
    assert (
        agent.command("Go to the KITCHEN to drink, please!") == "Starting: drink beverage kitchen."
    )
    agent.step(home.sense())
    assert agent.describe() == "go bedroom, go corridor, go kitchen, drink beverage"
    assert agent.command("") == "Cancelled."


@pytest.mark.parametrize(
    ("command", "answer"),
    [
        ("drink garage", "I do not know the word 'garage'. I know: bathroom, bedroom,"),
        ("go kitchn", "Did you mean 'kitchen'?"),
        ("kitchen bedroom", "one place at a time"),
        ("go to the", "names nothing to do"),
        ("eat beverage", "I do not know how to eat beverage"),
        ("go " * 1000, "too long"),
        ("eat bedroom", "Failed: eat food bedroom. I searched, and found none."),
        ("go food", "Done: reach food."),
    ],
)
def test_every_command_gets_a_clear_answer(life, command, answer):
    assert answer in carry_out(*life, command)


def test_an_unknown_spot_means_trial_and_error(life):
    agent, home = life
    home.need = FOOD
    agent.new_episode()
    agent.step(home.sense())
    assert (agent.known, agent.mode) == (True, "plan")
    agent.step(Percept(1000, home.sense().closeness, need=FOOD))
    assert (agent.known, agent.mode) == (False, "trial and error")


def test_in_batch_mode_q_learning_gathers_the_experience():
    agent, home = ConceptAgent(6, config=ConceptConfig(online=False)), Home(load_home("home"))
    assert agent.command("eat") == "I know no words yet."
    live(agent, home, 10_000)
    assert agent.concepts is None and home.meals > 100
    assert carry_out(agent, home, "drink kitchen") == "Done: drink beverage kitchen."
    assert home.cell == 0


def test_a_saved_life_loads_whole_and_refuses_another_home(raised, tmp_path):
    agent, _ = raised
    agent.save(tmp_path / "life")
    loaded = ConceptAgent.load(tmp_path / "life", seed=1)
    assert loaded.concepts.places == agent.concepts.places
    assert loaded.lexicon().meanings == agent.lexicon().meanings
    assert np.array_equal(loaded.q_learner.values, agent.q_learner.values)
    with pytest.raises(InputError, match="another home"):
        loaded.step(Home(load_home("home-9x9")).sense())
    ConceptAgent(6).save(tmp_path / "newborn")
    assert ConceptAgent.load(tmp_path / "newborn").concepts is None


def test_version_1_still_opens():
    agent = ConceptAgent.load(VERSION_1)
    assert carry_out(agent, Home(load_home("home")), "drink kitchen").startswith("Done")


def test_viterbi_scores_against_all_paths():
    rng = np.random.default_rng(0)
    leads = rng.dirichlet([0.3] * 5, size=5)
    best, parents = viterbi_scores(leads, np.eye(5)[0])
    for goal in range(1, 5):
        paths = [
            (0, *p) for n in range(1, 5) for p in permutations(range(1, 5), n) if p[-1] == goal
        ]
        chance, path = max((leads[p[:-1], p[1:]].prod(), p) for p in paths)
        assert (best[goal], parents[goal]) == (pytest.approx(chance), path[-2])


def test_a_rare_word_without_meaning_is_not_skipped():
    places = np.arange(400) % 2
    said = [["hall the", "dining room the"][place] for place in places]
    said[0] += " attic"
    lexicon = Lexicon(said, {"place": places})
    assert lexicon.parse("the dining room", {}) == {"place": {1}}
    with pytest.raises(InputError, match="heard 'attic'"):
        lexicon.parse("attic hall", {})


def test_words_tell_apart_two_areas_of_one_open_room(tmp_path):
    drawing = """
        +---+---+---+---+---+---+---+---+
        | Dk          n | h         | l |
        +   +   +   +   +   +   +   +   +
        |               :           :   |
        +   +   +   +   +   +   +   +   +
        |             F |           |   |
        +---+---+---+---+---+---+---+---+
        k = kitchen
        n = dining room
        h = hall
        l = laundry room
        F = food
        D = drink
    """
    (tmp_path / "open.txt").write_text(drawing)
    agent, home = ConceptAgent(6), Home(load_home(tmp_path / "open.txt"))
    live(agent, home, 2000)
    assert serve(agent, home, Task(NOTHING, "kitchen"), 12) == (3, True)
    assert serve(agent, home, Task(NOTHING, "dining room"), 8)[1]
