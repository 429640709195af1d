"""Brings the .po files in step with the source: adds new messages, untranslated, and drops old ones."""

import ast
from pathlib import Path

import polib

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "resources" / "aucuba_resources" / "translations"
LANGUAGES = {"zh": "zh_CN", "ja": "ja"}


def templates() -> dict[str, str]:
    """Every `Message` template, with the first module that uses it."""
    found: dict[str, str] = {}
    for package in ("desktop/aucuba_desktop", "engine/aucuba_engine"):
        for file in sorted((ROOT / package).rglob("*.py")):
            calls = (node for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.Call))
            for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
                if isinstance(call.func, ast.Name) and call.func.id == "Message":
                    found.setdefault(
                        ast.literal_eval(call.args[0]), file.relative_to(ROOT / package).as_posix()
                    )
    return found


def update(language: str) -> int:
    """Returns how many messages are still to be translated."""
    path = FOLDER / f"{language}.po"
    known = {entry.msgid: entry.msgstr for entry in polib.pofile(path.read_text("utf-8"))}
    catalogue = polib.POFile(wrapwidth=0)
    catalogue.header = "Model-written, and not reviewed by a native speaker."
    catalogue.metadata = {"Language": LANGUAGES[language], "Content-Type": "text/plain; charset=UTF-8"}
    for template, module in templates().items():
        catalogue.append(
            polib.POEntry(msgid=template, msgstr=known.get(template, ""), occurrences=[(module, "")])
        )
    catalogue.save(str(path))
    return len(catalogue.untranslated_entries())


if __name__ == "__main__":
    for code in LANGUAGES:
        print(f"{code}: {update(code)} to translate")
