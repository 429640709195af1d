"""Users' text made fit for a file, and which East Asian letter forms it needs."""

import re
import unicodedata

from aucuba_engine.report.message import Language

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_KANA = re.compile("[ぁ-ゖァ-ヺｦ-ﾝ]")


def printable(text: str) -> str:
    """`text` with a space for each control character, which XML can't hold. Line breaks stay."""
    return _CONTROLS.sub(" ", text.replace("\r\n", "\n"))


def is_japanese(text: str, language: Language) -> bool:
    """Chinese and Japanese share characters but draw them differently. In English, kana give the clue."""
    return language == "ja" or (language == "en" and bool(_KANA.search(text)))


def is_numeral(text: str) -> bool:
    """Whether `text` is a point on a scale, such as "0.5", "20%" or "1:4", and not a name or a range."""
    return bool(re.fullmatch(r"[-−]?\d[\d.,:]*(e[-−+]\d+)?%?", text))


def is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


def unused_name(wanted: str, taken: set[str], longest: int) -> str:
    """`wanted`, cut to length and numbered if need be. It is added to `taken`, where case doesn't count."""
    name, count = wanted[:longest].strip(" '."), 1
    while name.casefold() in taken:
        count += 1
        name = wanted[: longest - len(f" ({count})")].strip(" '.") + f" ({count})"
    taken.add(name.casefold())
    return name
