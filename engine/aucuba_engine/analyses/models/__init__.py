"""The Models tab."""

from aucuba_engine.analyses.models import (
    added_value,
    coefficients,
    hazards,
    nomogram,
    patients,
    selection,
    validation,
)
from aucuba_engine.analyses.view import Analysis, View, timed
from aucuba_engine.report.message import Message

MODELS = Analysis(
    "models",
    Message("Models"),
    (
        View("coefficients", Message("Coefficients"), coefficients.coefficients),
        View("model_validation", Message("Model validation"), validation.validation),
        View("added_value", Message("Added value"), added_value.added_value),
        View("proportional_hazards", Message("Proportional hazards"), hazards.proportional_hazards, timed),
        View("nomogram", Message("Nomogram"), nomogram.nomograms),
        View("selection", Message("Choice of terms"), selection.selection),
        View("calculator", Message("Calculator"), patients.calculator),
        View("patients", Message("Each patient's risk"), patients.patients),
    ),
)
