"""Finds suites by name, and keeps the built ones under WRB_HOME/suites."""

import fcntl
import shutil
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from benchmark.contracts.errors import Refusal
from benchmark.contracts.home import home_folder
from benchmark.suites.conus.recipe import Conus1
from benchmark.suites.real.recipe import Real1
from benchmark.suites.sim1 import Sim1
from benchmark.suites.suite import INDEX, Build, Recipe, Suite
from benchmark.tasks.posed import Mapper
from benchmark.tasks.selection import Progress

RECIPES: dict[str, Recipe] = {recipe.name: recipe for recipe in (Sim1(), Real1(), Conus1())}


def find_recipe(name: str) -> Recipe:
    if name not in RECIPES:
        raise Refusal(f"there is no suite {name!r}; there are: {', '.join(RECIPES)}")
    return RECIPES[name]


def folder_of(name: str, draw: int = 0) -> Path:
    if draw < 0:
        raise Refusal(f"a draw is a whole number from 0 up, not {draw}")
    return home_folder() / "suites" / find_recipe(name).name_of(draw)


def cubes_of(name: str, draw: int = 0) -> Path:
    return folder_of(name, draw) / "cubes"


def is_built(name: str) -> bool:
    """At a glance, without reading it."""
    return (folder_of(name) / INDEX).exists()


def is_simulated(name: str) -> bool:
    """A recipe of real events gives simulated ones if its archive served those."""
    recipe, index = find_recipe(name), folder_of(name) / INDEX
    if recipe.has_events and index.exists():
        return _built_simulated(name, index.stat().st_mtime_ns)
    return recipe.has_draws


@lru_cache(maxsize=8)
def _built_simulated(name: str, _written: int) -> bool:
    return bool((suite := built(name)) and suite.card.simulated)


def built(name: str, draw: int = 0) -> Suite | None:
    """The suite if it is in the cache, whole, and under today's rules."""
    folder = folder_of(name, draw)
    try:
        suite = Suite.model_validate_json((folder / INDEX).read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    # The home may have moved since.
    cubes = {
        key: cube.model_copy(update={"path": cubes_of(name, draw) / cube.path.name})
        for key, cube in suite.cubes.items()
    }
    whole = suite.protocol == find_recipe(name).protocol and all(cube.exists() for cube in cubes.values())
    return suite.model_copy(update={"cubes": cubes}) if whole else None


def get_suite(
    name: str,
    draw: int = 0,
    *,
    origin: Path | None = None,
    events: int = 0,
    lock: Path | None = None,
    archives: Mapping[str, str] = {},
    mapper: Mapper = map,
    progress: Progress = lambda *_: None,
) -> Suite:
    """The suite from the cache, built first if need be. Processes that ask at once share one build."""
    recipe, folder = find_recipe(name), folder_of(name, draw)
    if (events or lock) and not recipe.has_events:
        raise Refusal(f"{name} has one size and needs no lock")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        turn = (folder / "building").open("w")
    except OSError as error:
        raise Refusal(f"{folder}: cannot keep a suite here ({error.strerror}). Set WRB_HOME") from error
    with turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        if not (events or lock) and (suite := built(name, draw)):
            return suite
        if not recipe.has_events:
            (folder / INDEX).unlink(missing_ok=True)
            shutil.rmtree(cubes_of(name, draw), ignore_errors=True)
        build = Build(cubes_of(name, draw), draw, origin, mapper, progress, events, lock, archives)
        suite = recipe.suite(recipe.contents(build), draw)
        (folder / INDEX).write_text(suite.model_dump_json(), "utf-8")
        return suite


def open_suite(
    name: str, draw: int = 0, *, mapper: Mapper = map, progress: Progress = lambda *_: None
) -> Suite:
    """As `get_suite`, but it starts no download."""
    if find_recipe(name).on_demand:
        return get_suite(name, draw, mapper=mapper, progress=progress)
    if suite := built(name, draw):
        return suite
    raise Refusal(f"{name} is not built yet; run `wrb suite get {name}`")
