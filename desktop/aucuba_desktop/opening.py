"""Reading and writing the user's work, on a worker thread. The engine is imported only here, when needed."""

import itertools
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import structs

from aucuba_desktop.session import State
from aucuba_engine.plan import Plan
from aucuba_engine.progress import Progress

if TYPE_CHECKING:
    from aucuba_engine.project import Project
    from aucuba_engine.reading.files import RawTable

READING = ("sheet", "header_row", "encoding", "separator")


def read(source: Path | str, plan: Plan, progress: Progress) -> "RawTable":
    from aucuba_engine.reading.files import read_pasted, read_table

    return read_table(source, plan) if isinstance(source, Path) else read_pasted(source, plan)


def started(source: Path | str, plan_name: str, table: "RawTable", plan: Plan) -> State:
    from aucuba_engine.project import NamedPlan, Project

    return State(Project(table, (NamedPlan(plan_name, plan),)), plan_name, source)


def read_as(plan: Plan, other: Plan) -> Plan:
    """`plan`, reading the file as `other` does."""
    return structs.replace(plan, **{name: getattr(other, name) for name in READING})


def reread(state: State, source: Path | str | None, table: "RawTable", plan: Plan) -> State:
    """The same plans on a table read anew. They share the table, so they share how it is read."""
    plans = {name: read_as(own, plan) for name, own in state.plans.items()}
    state = state.with_plans({**plans, state.plan_name: plan}, state.plan_name)
    return replace(state, project=replace(state.project, table=table), source=source)


def with_second(state: State, path: Path, table: "RawTable", reading: Plan) -> State:
    """Validates the current plan on `table`. A different file of the same name stays with the plans that use it."""
    without = state.with_plan(state.plan.set(("validation",), None)).project
    taken = {other.source for other in without.seconds_in_use}
    taken -= {name for name, origin in state.second_sources.items() if origin == (path, reading)}
    names = itertools.chain([path.name], (f"{path.stem} ({n}){path.suffix}" for n in itertools.count(2)))
    name = next(name for name in names if name not in taken)
    state = replace(state, second_sources={**state.second_sources, name: (path, reading)})
    return with_seconds(state.with_plan(state.plan.set(("validation",), {"file": name})), {name: table})


def with_seconds(state: State, tables: dict[str, "RawTable"]) -> State:
    every = {table.source: table for table in state.project.seconds}
    every |= {name: replace(table, source=name) for name, table in tables.items()}
    return replace(state, project=replace(state.project, seconds=tuple(every.values())))


def read_seconds(state: State, progress: Progress) -> dict[str, "RawTable"]:
    """Again, those in use whose files are known."""
    names = (table.source for table in state.project.seconds_in_use)
    return {
        name: read(*state.second_sources[name], progress) for name in names if name in state.second_sources
    }


def load_project(path: Path, progress: Progress) -> State:
    from aucuba_engine.project import open_project

    project = open_project(path)
    return State(project, project.plans[0].name)


def store_project(project: "Project", path: Path, progress: Progress) -> None:
    from aucuba_engine.project import save_project

    save_project(path, project, progress)


def warm_up(progress: Progress) -> None:
    import aucuba_engine.analyses.catalogue
    import aucuba_engine.reading.files  # noqa: F401
