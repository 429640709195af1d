"""What one cell's text means, taken by itself."""

import functools
import math
import re
import unicodedata
from typing import NamedTuple

from aucuba_engine.plan import Value

_LOOKALIKES = str.maketrans(
    dict.fromkeys("−–—―‐‑", "-") | dict.fromkeys("\u200b\u200e\u200f\ufeff") | {"≦": "≤", "≧": "≥", "’": "'"}
)
# Every spreadsheet error starts with "#", in any language; "#12" is somebody's numbering.
_MISSING = re.compile(r"n[./]?a\.?|<na>|nan|null|[-./\\?]*|#(?:\D|/0)+|err:\d+")
_NUMBER = re.compile(
    r"(?:[↑↓]+ ?)?(?P<before>[<>]=?|[≤≥]|小于|大于)? ?(?P<sign>[-+]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,]|[ '](?=\d{3}))*)(?P<exponent>e[-+]?\d+)?"
    r"(?: ?[x×*] ?10(?:\^(?=[-+\d])|(?=-\^|[1-9]))(?P<power>(?:-\^?|\+)?\d\d?)"
    r"| ?(?P<word>[百千]?[万萬]|[亿億]|[千k](?![^\W未以])))?"
    r" ?(?P<unit>[%+]|/?[^\W\d_][^ ]*?|°[cf])?? ?(?P<after>未満|以下|以上)?"
    # Straight after the digits, H and L are left as units: only the column can tell.
    r"(?:(?<=[^\d ]) (?:hh?|ll?)| ?\((?:hh?|ll?)\))? ?[↑↓*]*",
)
_POWERS = {"百": 2, "千": 3, "k": 3, "万": 4, "萬": 4, "亿": 8, "億": 8}
FLAGS = frozenset(("h", "hh", "l", "ll"))
_UNGROUPED = re.compile(r"(\d{0,15})(?:([.,])(\d*))?")
_GROUPED = re.compile(r"([1-9]\d{0,2}([., '])\d{3}(?:\2\d{3})*)(?:(?!\2)([.,])(\d+))?")
_BELOW = ("<", "<=", "≤", "小于", "未満", "以下")

_NO = "no n false negative neg absent - (-) 否 无 無 阴性 陰性 なし 無し いいえ"
_YES = "yes y true positive pos present + (+) 是 有 阳性 陽性 あり 有り はい"
YES_NO = {word: rank for rank, words in enumerate((_NO, _YES)) for word in words.split()}
_GRADES = (
    "- 0 negative neg 阴性 陰性",
    "± +- +/- trace 弱阳性 弱陽性",
    *(f"{'+' * n} {n}+" for n in range(1, 5)),
)
GRADES = {
    form: rank for rank, words in enumerate(_GRADES) for word in words.split() for form in (word, f"({word})")
}


class Number(NamedTuple):
    # Where `doubtful`, as with 1,234, this reads `mark` as the decimal mark.
    value: float
    # The decimal mark that the spelling shows or implies, if any.
    mark: str
    doubtful: bool
    # -1 for "<", 1 for ">".
    limit: int
    unit: str
    # The power of ten of a multiplier such as 万 or ×10^3, which `value` includes.
    power: int = 0


def spell(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return value if isinstance(value, str) else repr(float(value) + 0.0).removesuffix(".0")


def tidy(text: str) -> str:
    return " ".join(text.split())


def key(value: Value) -> str:
    """What is compared: no letter case, stray spaces or full-width forms."""
    text = spell(value)
    if not text.isascii():
        # Composed first, a superscript would join its number: 10⁵ is not 105.
        text = re.sub("[⁰¹²³⁴-⁹]+", r"^\g<0>", text)
        text = unicodedata.normalize("NFKC", text).translate(_LOOKALIKES)
        # A Japanese keyboard's minus key types the long-vowel mark, which no word starts with.
        text = re.sub(r"(?<!\w)ー", "-", text)
    return tidy(text).casefold()


def is_missing_mark(text_key: str) -> bool:
    return _MISSING.fullmatch(text_key) is not None


@functools.lru_cache(maxsize=1 << 16)
def parse_number(text_key: str) -> Number | None:
    if not (match := _NUMBER.fullmatch(text_key)):
        return None
    if plain := _UNGROUPED.fullmatch(match["digits"]):
        whole, mark, fraction = plain.groups("")
        doubtful = len(fraction) == 3 and 0 < len(whole) <= 3 and whole[0] != "0" and not match["exponent"]
    elif grouped := _GROUPED.fullmatch(match["digits"]):
        whole, group_mark, mark, fraction = grouped.groups("")
        whole, doubtful = whole.replace(group_mark, ""), False
        mark = mark or {".": ",", ",": "."}.get(group_mark, "")
    else:
        return None
    power = int((match["power"] or "0").replace("^", "")) + sum(_POWERS[sign] for sign in match["word"] or "")
    if power and match["exponent"]:
        return None
    value = float(f"{match['sign']}{whole}.{fraction}{match['exponent'] or f'e{power}'}")
    bound = match["before"] or match["after"]
    limit = int(match["unit"] == "+") if not bound else -1 if bound in _BELOW else 1
    return Number(value, mark, doubtful, limit, match["unit"] or "", power) if math.isfinite(value) else None


def parse_bare_number(text_key: str) -> Number | None:
    """As `parse_number`, but nothing may follow the digits except a percent sign."""
    number = parse_number(text_key)
    return number if number and number.unit in ("", "%") and not number.power else None
