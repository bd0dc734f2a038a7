"""A world from a family and size, a shipped name, or a file in any format that we read."""

from __future__ import annotations

import os
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from selfreg_ros.errors import InputError
from selfreg_ros.share import share_dir
from selfreg_ros.worlds import drawing, map_server, micromouse, moving_ai, tables
from selfreg_ros.worlds.generators import FAMILIES, with_random_doors
from selfreg_ros.worlds.grid import Grid, check_size
from selfreg_ros.worlds.map_server import DEFAULT_CELL_SIZE
from selfreg_ros.worlds.simulator import Disturbances, Environment, Simulator
from selfreg_ros.worlds.text import decode, read_bytes, suggestion
from selfreg_ros.worlds.world import World, overhead_view, robot_view

GYM_PREFIX = "gym:"
_GENERATED = re.compile(rf"({'|'.join(FAMILIES)})-([0-9]{{1,9}})x([0-9]{{1,9}})")


def shipped_worlds() -> list[str]:
    return sorted(path.stem for path in share_dir().glob("worlds/*.txt"))


def load_world(
    spec: str | Path,
    seed: int = 0,
    *,
    robot: bool = False,
    cell_size: float = DEFAULT_CELL_SIZE,
    doors: int = 0,
) -> World:
    """`robot` asks for a wheeled robot's view, and `doors` turns that many walls into doors."""
    rng = np.random.default_rng(seed)
    found = _find(spec, rng, cell_size)
    family = _generated(spec)
    if isinstance(found, World):
        if robot or doors:
            raise InputError(f"{spec}: only a world with walls to see has doors or a robot's view")
        world = found
    else:
        grid = with_random_doors(found, doors, rng) if doors else found
        is_robot = robot or (family is not None and family[1] == "robot")
        world = robot_view(grid) if is_robot else overhead_view(grid)
    if family:
        world = replace(world, start=int(rng.integers(world.n_states)))
    return replace(world, name=Path(spec).name)


def open_simulator(
    spec: str | Path,
    seed: int = 0,
    *,
    robot: bool = False,
    cell_size: float = DEFAULT_CELL_SIZE,
    doors: int = 0,
    disturbances: Disturbances | None = None,
    same_seed: bool = False,
) -> Environment:
    """A simulator of any world that `load_world` knows, or of `gym:` and a Gymnasium id."""
    if not str(spec).startswith(GYM_PREFIX):
        world = load_world(spec, seed, robot=robot, cell_size=cell_size, doors=doors)
        return Simulator(world, seed, disturbances)
    if robot or doors or disturbances not in (None, Disturbances()):
        raise InputError(f"{spec}: views, doors, noise and slip apply only to our own simulator")
    try:
        from selfreg_ros.worlds.gym import GymSimulator, make_environment
    except ModuleNotFoundError as error:
        raise InputError(f"{spec}: this needs Gymnasium: pip install gymnasium") from error
    environment = make_environment(str(spec).removeprefix(GYM_PREFIX))
    return GymSimulator(environment, seed, same_seed=same_seed)


def load_grid(spec: str | Path, seed: int = 0, *, cell_size: float = DEFAULT_CELL_SIZE) -> Grid:
    """The floor plan of the world that `load_world` would give."""
    found = _find(spec, np.random.default_rng(seed), cell_size)
    if isinstance(found, World):
        raise InputError(f"{spec}: this world is not a maze or a map")
    return found


def _generated(spec: str | Path) -> re.Match[str] | None:
    return None if os.path.isfile(spec) else _GENERATED.fullmatch(str(spec).lower())


def _find(spec: str | Path, rng: np.random.Generator, cell_size: float) -> Grid | World:
    if family := _generated(spec):
        first, second = int(family[2]), int(family[3])
        check_size(first, second, spec)
        return FAMILIES[family[1]](first, second, rng)
    name = str(spec).lower().removesuffix(".txt")
    if name in shipped_worlds() and not os.path.isfile(spec):
        return _read(share_dir() / "worlds" / f"{name}.txt", cell_size)
    if os.path.exists(spec):
        return _read(Path(spec), cell_size)
    size = re.search(r"\d+x\d+", name)
    names = [*shipped_worlds(), *(f"{kind}-{size[0] if size else '20x30'}" for kind in FAMILIES)]
    hint = suggestion(name, names) or f"; try one of {', '.join(names)}"
    raise InputError(f"{spec}: no such file or world{hint}")


def _read(path: Path, cell_size: float) -> Grid | World:
    """The content decides, because endings do not: `.map` alone is used for two formats."""
    content = read_bytes(path)
    if micromouse.is_binary(content):
        return micromouse.parse_binary(content, path)
    if re.match(rb"P[25]\s|\x89PNG", content):
        raise InputError(f"{path}: this is an image; give the map's YAML file instead")
    text = decode(content, path)
    if not text.strip():
        raise InputError(f"{path}: the file is empty")
    if tables.is_tables(text):
        return tables.parse_tables(text, path)
    if micromouse.is_numeric(text):
        return micromouse.parse_numeric(text, path)
    if moving_ai.is_moving_ai(text):
        return moving_ai.parse_moving_ai(text, path)
    if drawing.is_drawing(text):
        return drawing.parse_drawing(text, path)
    if map_server.is_map_server(text):
        return map_server.parse_map_server(text, path, cell_size)
    raise InputError(
        f"{path}: not a drawn or micromouse maze, Moving AI map, map_server YAML or JSON tables"
    )
