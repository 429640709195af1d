"""What a tab is made of."""

from collections.abc import Callable
from dataclasses import dataclass

from aucuba_engine.plan import Plan
from aucuba_engine.report.message import Message
from aucuba_engine.report.report import Section
from aucuba_engine.study.study import Study


def binary(plan: Plan) -> bool:
    return not plan.timed


def timed(plan: Plan) -> bool:
    return plan.timed


@dataclass(frozen=True)
class View:
    """Offered `when` the plan suits it. `build` raises NotReady to say what must still be picked.

    The window builds only the view that is showing; an export builds all that are ready.
    """

    key: str
    title: Message
    build: Callable[[Study], Section]
    when: Callable[[Plan], bool] = lambda plan: True


@dataclass(frozen=True)
class Analysis:
    key: str
    title: Message
    views: tuple[View, ...]

    def views_for(self, plan: Plan) -> list[View]:
        return [view for view in self.views if view.when(plan)]
