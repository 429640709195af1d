"""Every choice that a user can make, as one immutable value. docs/batch.md describes each name."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, field
from msgspec.structs import replace

Share = Annotated[float, Meta(ge=0, le=1)]
InnerShare = Annotated[float, Meta(gt=0, lt=1)]
Positive = Annotated[float, Meta(gt=0)]
Value = str | int | float | bool
TimeUnit = Literal["days", "months", "years"]
PlanPath = tuple[str | int, ...]

MM_PER_INCH = 25.4
DAYS_IN: dict[TimeUnit, float] = {"days": 1, "months": 365.25 / 12, "years": 365.25}


class Choices(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Frozen, and refuses a misspelt name."""


class ColumnSettings(Choices, frozen=True):
    kind: Literal["number", "text", "date"] | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["day_first", "month_first", "year_first"] | None = None
    missing: tuple[Value, ...] = ()
    order: tuple[Value, ...] = ()


class NewColumn(Choices, frozen=True):
    name: str
    operation: Literal["ratio", "product", "sum", "difference", "log", "cuts", "median", "tertiles"]
    columns: tuple[str, ...]
    cuts: tuple[float, ...] = ()
    # A value equal to a cut joins the group above it, or with "lower" the group below.
    cut_joins: Literal["higher", "lower"] = "higher"
    chosen_from_data: bool = False
    # If so, a checksum of the validation sample at the time.
    held_out: int | None = None
    # The highest group comes first, and so is a model's reference.
    descending: bool = False


class Filter(Choices, frozen=True):
    column: str
    rule: Literal["=", "!=", ">=", ">", "<=", "<"]
    value: Value


class Outcome(Choices, frozen=True):
    column: str
    event: tuple[Value, ...] = ()
    non_event: tuple[Value, ...] = ()
    competing: tuple[Value, ...] = ()
    exclude: tuple[Value, ...] = ()
    # An empty name means "followed for different times, but no column picked yet".
    time: str | None = None
    start: str | None = None
    end: str | None = None
    unit: TimeUnit | None = None
    # Unset, blanks are left out, unless they could be all the patients without the event.
    blank: Literal["non_event", "exclude"] | None = None
    leave_out_doubtful_times: bool = False

    @property
    def timed(self) -> bool:
        return (self.time, self.start, self.end) != (None, None, None)


class Term(Choices, frozen=True):
    column: str
    # Unset, a column of numbers is linear and a column of text is a category.
    form: Literal["linear", "log", "spline", "category"] | None = None
    reference: Value | None = None


class PredictorChoice(Choices, frozen=True):
    """A marker (`column`), a ready prediction (`column`, `scale`) or a model (`name`, `terms`)."""

    column: str | None = None
    direction: Literal["higher", "lower"] = "higher"
    direction_from_data: bool = False
    scale: Literal["risk", "percent", "logit"] | None = None
    horizon: Positive | None = None
    name: str | None = None
    terms: tuple[str | Term, ...] = ()
    selection: Literal["lasso", "backward"] | None = None
    # A place in the palette. Unset, it is the predictor's place in the plan.
    colour: Annotated[int, Meta(ge=0)] | None = None

    def __post_init__(self) -> None:
        if (self.column is None) == (not self.terms) or (self.terms and not self.name):
            raise ValueError("a predictor needs either `column`, or `name` and `terms`")
        if self.direction == "lower" and (self.terms or self.scale):
            raise ValueError("only a marker has a `direction`")
        if (self.terms and self.scale) or (self.selection and not self.terms):
            raise ValueError("`scale` goes with `column`, and `selection` with `terms`")

    @property
    def label(self) -> str:
        return self.name or self.column or ""

    @property
    def model_terms(self) -> tuple[Term, ...]:
        return tuple(Term(term) if isinstance(term, str) else term for term in self.terms)

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,) if self.column else tuple(term.column for term in self.model_terms)


class Validation(Choices, frozen=True):
    """The rows where `column` holds `value`, a random `share` of the rows, or a second `file`."""

    column: str | None = None
    value: Value | None = None
    share: InnerShare | None = None
    file: str | None = None

    def __post_init__(self) -> None:
        if sum(way is not None for way in (self.column, self.share, self.file)) != 1:
            raise ValueError("validation needs exactly one of `column`, `share` and `file`")


class PartialArea(Choices, frozen=True):
    focus: Literal["specificity", "sensitivity"] = "specificity"
    low: Share = 0.8
    high: Share = 1.0

    def __post_init__(self) -> None:
        if self.low >= self.high:
            raise ValueError("`low` must be below `high`")


class RocOptions(Choices, frozen=True):
    interval: Literal["logit", "wald"] = "logit"
    band: bool = False
    partial: PartialArea | None = None
    bins: Annotated[int, Meta(ge=2, le=50)] = 5
    cuts: dict[str, tuple[float, ...]] = {}
    screen: tuple[str, ...] = ()
    screen_directions_from_data: bool = False
    describe: tuple[str, ...] = ()
    describe_by: Literal["outcome", "sample"] = "outcome"
    describe_as: Literal["median", "mean"] = "median"


CutoffMethod = Literal["youden", "closest", "cost", "min_sensitivity", "min_specificity", "fixed"]


class CutoffOptions(Choices, frozen=True):
    methods: Annotated[tuple[CutoffMethod, ...], Meta(min_length=1)] = ("youden", "closest")
    cost_ratio: Positive = 1.0
    min_sensitivity: Share = 0.9
    min_specificity: Share = 0.9
    fixed: dict[str, float] = {}
    prespecified: bool = False
    dragged: dict[str, float] = {}


class ModelOptions(Choices, frozen=True):
    risk_categories: tuple[InnerShare, ...] = ()
    patient: dict[str, Value] = {}


class DecisionOptions(Choices, frozen=True):
    threshold: InnerShare = 0.2
    harm: dict[str, Annotated[float, Meta(ge=0)]] = {}
    band: bool = False
    standardized: bool = False
    policy: Literal["opt_in", "opt_out"] = "opt_in"
    cost_axis: bool = False


class CalibrationOptions(Choices, frozen=True):
    grouping: Literal["number", "size", "cuts"] = "number"
    groups: Annotated[int, Meta(ge=2, le=100)] = 10
    group_size: Annotated[int, Meta(ge=5)] = 50
    cuts: tuple[InnerShare, ...] = ()
    joined: bool = False
    band: bool = False


class SurvivalOptions(Choices, frozen=True):
    estimator: Literal["ipcw", "km", "nne"] = "ipcw"
    span: InnerShare | None = None
    methods: Annotated[
        tuple[Literal["youden", "closest", "cost", "fixed", "logrank"], ...], Meta(min_length=1)
    ] = ("youden",)
    cost_ratio: Positive = 1.0
    fixed: dict[str, float] = {}
    prespecified: bool = False
    dragged: dict[str, float] = {}
    overlay: Literal["markers", "horizons"] = "markers"
    groups: str | None = None


class Analyses(Choices, frozen=True):
    roc: RocOptions = field(default_factory=RocOptions)
    cutoffs: CutoffOptions = field(default_factory=CutoffOptions)
    models: ModelOptions = field(default_factory=ModelOptions)
    dca: DecisionOptions = field(default_factory=DecisionOptions)
    calibration: CalibrationOptions = field(default_factory=CalibrationOptions)
    survival_roc: SurvivalOptions = field(default_factory=SurvivalOptions)


class CurveStyle(Choices, frozen=True):
    name: str | None = None
    colour: Annotated[str, Meta(pattern="^#[0-9a-fA-F]{6}$")] | None = None


LegendPlace = Literal["upper left", "upper right", "lower left", "lower right", "below", "none"]


class PlotStyle(Choices, frozen=True):
    title: str | None = None
    x_title: str | None = None
    y_title: str | None = None
    x_limits: tuple[float, float] | None = None
    y_limits: tuple[float, float] | None = None
    legend: LegendPlace | None = None


class Figures(Choices, frozen=True):
    width_mm: Annotated[float, Meta(ge=40, le=400)] = 120
    height_mm: Annotated[float, Meta(ge=40, le=400)] = 100
    dpi: Annotated[int, Meta(ge=300, le=1200)] = 300
    font_size: Annotated[float, Meta(ge=5, le=24)] = 8
    black_and_white: bool = False
    curves: dict[str, CurveStyle] = {}
    plots: dict[str, PlotStyle] = {}


class Plan(Choices, frozen=True):
    sheet: str | None = None
    header_row: Annotated[int, Meta(ge=1)] | None = None
    encoding: str | None = None
    separator: Annotated[str, Meta(min_length=1, max_length=1)] | None = None
    columns: dict[str, ColumnSettings] = {}
    new_columns: tuple[NewColumn, ...] = ()
    filters: tuple[Filter, ...] = ()
    outcome: Outcome | None = None
    horizons: tuple[Positive, ...] = ()
    horizon_unit: TimeUnit | None = None
    predictors: tuple[PredictorChoice, ...] = ()
    validation: Validation | None = None
    subgroup: str | None = None
    prevalence: InnerShare | None = None
    resamples: Annotated[int, Meta(ge=0, le=20_000)] | None = None
    seed: Annotated[int, Meta(ge=0)] = 1
    analyses: Analyses = field(default_factory=Analyses)
    figures: Figures = field(default_factory=Figures)
    # By view: whether the Word report has it, where that is not as usual.
    word_report: dict[str, bool] = {}

    def __post_init__(self) -> None:
        labels = [predictor.label for predictor in self.predictors]
        if len(set(labels)) < len(labels):
            raise ValueError("two predictors have the same name")
        if self.resamples is not None and 0 < self.resamples < 40:
            raise ValueError("`resamples` must be 0, or at least 40")

    @property
    def timed(self) -> bool:
        return self.outcome is not None and self.outcome.timed

    @property
    def used_columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for name in self._named_columns() if name))

    def _named_columns(self) -> Iterator[str | None]:
        if self.outcome:
            yield from (self.outcome.column, self.outcome.time, self.outcome.start, self.outcome.end)
        for predictor in self.predictors:
            yield from predictor.columns
        yield from (rule.column for rule in self.filters)
        yield from (self.subgroup, self.validation.column if self.validation else None)

    @property
    def without_patient(self) -> "Plan":
        """For passing on: the calculator holds one patient's values."""
        return self.set(("analyses", "models", "patient"), None)

    def with_predictors(self, choices: Iterable[PredictorChoice]) -> "Plan":
        """Those that stay keep their colours, and new ones take the first that are free."""
        choices = list(choices)
        before = {c.label: place if c.colour is None else c.colour for place, c in enumerate(self.predictors)}
        used = {before[choice.label] for choice in choices if choice.label in before}
        free = (colour for colour in itertools.count() if colour not in used)
        coloured = (replace(c, colour=before[c.label] if c.label in before else next(free)) for c in choices)
        return replace(self, predictors=tuple(coloured))

    def get(self, path: PlanPath) -> Any:
        """The choice at `path`, or None where there is none."""
        node: Any = self
        for step in path:
            if isinstance(node, dict):
                node = node.get(step)
            elif node is not None:
                node = node[step] if isinstance(step, int) else getattr(node, step)
        return node

    def set(self, path: PlanPath, value: object) -> "Plan":
        """A validated copy with `value` at `path`. None restores the default, or removes an entry."""
        root = node = _plain(self)
        for step in path[:-1]:
            if isinstance(node, dict) and node.get(step) is None:
                node[step] = {}
            node = node[step]
        node[path[-1]] = _plain(value)
        if value is None:
            del node[path[-1]]
        return msgspec.convert(root, Plan)


def _plain(value: object) -> Any:
    # Through JSON, because `to_builtins` keeps tuples, which can't be edited.
    return msgspec.json.decode(msgspec.json.encode(value))
