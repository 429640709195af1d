"""The `aucuba-batch` command: the window's engine without the window."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec

from aucuba_engine import __version__
from aucuba_engine.analyses.catalogue import run_all
from aucuba_engine.export.documents import write_document
from aucuba_engine.export.json_results import write_json
from aucuba_engine.plan import Plan
from aucuba_engine.progress import unwatched
from aucuba_engine.project import load_plan
from aucuba_engine.reading.files import read_table
from aucuba_engine.reading.prepare import prepare
from aucuba_engine.report.message import LANGUAGE_NAMES, Language, Message, say
from aucuba_engine.report.notice import Refusal
from aucuba_engine.saving import refuse_to_overwrite
from aucuba_engine.study.study import Study

REFUSED = 2


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="aucuba-batch", description="Apply a plan to a data file.")
    parser.add_argument("data", type=Path, help="a spreadsheet, or a text, SPSS, Stata or SAS file")
    parser.add_argument("plan", type=Path, help="a plan in JSON, as the window saves it")
    parser.add_argument("--out", type=Path, required=True, help="where to write: .json, .xlsx or .docx")
    parser.add_argument("--language", choices=LANGUAGE_NAMES, default="en")
    parser.add_argument("--version", action="version", version=f"Aucuba {__version__}")
    asked = parser.parse_args(arguments)
    if asked.out.suffix.lower() not in (".json", ".xlsx", ".docx"):
        parser.error(f"{asked.out.name} must end in .json, .xlsx or .docx")
    try:
        _run(asked.data, asked.plan, asked.out, asked.language)
    except Refusal as refusal:
        print(_explained(refusal, asked.language), file=sys.stderr)
        return REFUSED
    return 0


def _run(data: Path, plan_file: Path, out: Path, language: Language) -> None:
    plan = load_plan(plan_file)
    second = plan_file.parent / plan.validation.file if plan.validation and plan.validation.file else None
    dataset = prepare(read_table(data, plan), plan, read_table(second, Plan()) if second else None)
    refuse_to_overwrite(out, [data, plan_file, *([second] if second else [])])
    # A Plan fills in every analysis's defaults, so only the file says which were asked for.
    asked_for = json.loads(plan_file.read_bytes()).get("analyses", ())
    results = run_all(Study(dataset, plan), keys=asked_for, for_word=out.suffix.lower() == ".docx")
    if out.suffix.lower() == ".json":
        write_json(results, out, language)
    else:
        write_document([results], out, language, unwatched)


def _explained(refusal: Refusal, language: Language) -> str:
    lines = [refusal.message]
    for fix in refusal.fixes:
        value = msgspec.json.encode(fix.value).decode()
        setting = ".".join(map(str, fix.path))
        lines.append(
            Message(
                "{label}: set {setting} to {value} in the plan.",
                label=fix.label,
                setting=setting,
                value=value,
            )
        )
    return "\n".join(say(line, language) for line in lines)


if __name__ == "__main__":
    sys.exit(main())
