"""Numbers as people and spreadsheets write them, and the decimal mark that they imply."""

import math
import re
from collections.abc import Collection, Iterable
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from covary.arrays import Floats, Mask
from covary.data import buffers
from covary.data.buffers import Arrow
from covary.data.spelling import is_placeholder

MARKS = (".", ",")
_SPACES = " \u00a0\u202f\u2009"
_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹₩₽₺₪₫₱₦₴฿]|EUR|USD|GBP|CHF|kr|zł|Kč)"
_MINUS = "-−–"


def _grammar(mark: str) -> str:
    """A pattern that both Python and Arrow understand."""
    gap, point = f"[{_SPACES}]*", re.escape(mark)
    groups = "[" + ("," if mark == "." else ".") + f"{_SPACES}'’]"
    lakhs = "|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == "." else ""
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:{groups}[0-9]{{3}})+{lakhs})"
    digits = f"(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][-+]?[0-9]+)?"
    sign, before, after = f"[{_MINUS}+]{gap}", f"(?:{_CURRENCY}{gap})", f"(?:{gap}(?:%|{_CURRENCY}))?"
    signed = f"(?:(?:{sign})?{before}?|{before}{sign}){digits}{after}"
    return rf"^(?:{signed}|{before}?\({before}?{digits}{after}\))$"  # accountants write −5 as (5)


_GRAMMARS = {mark: re.compile(_grammar(mark)) for mark in MARKS}
_TYPED = re.compile(r"[-−+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
_CHOICES = re.compile(r"[1-9][0-9]?(,[1-9][0-9]?)*")


def is_number(text: str, mark: str | None = None) -> bool:
    """Under this decimal mark, or else under either."""
    text = text.strip()
    return bool(_GRAMMARS[mark or "."].match(text) or _GRAMMARS[mark or ","].match(text))


def typed_number(text: str) -> float:
    """A code in a spec as a number, or NaN if it is text."""
    return float(text.replace("−", "-")) if _TYPED.fullmatch(text) else math.nan


def readings(text: str) -> list[float]:
    """What a code that a spec copies from the file, such as 9,9 or 9,998, comes to under either decimal mark."""
    return [formatted_numbers(buffers.from_texts([text]), mark)[0] for mark in MARKS if is_number(text, mark)]


def are_choices(texts: Collection[str], fewest: int = 2) -> bool:
    """Whether these are the answers to a "tick all that apply" question: 1,3 and 2,4, but never 3,1."""
    if not all(_CHOICES.fullmatch(text) for text in texts):
        return False
    lists = {tuple(map(int, text.split(","))) for text in texts if "," in text}
    rising = all(list(ticks) == sorted(set(ticks)) for ticks in lists)
    halves = all(ticks[1:] in ((5,), (25,), (75,)) for ticks in lists)
    return len(lists) >= fewest and rising and not halves


def decimal_mark(columns: Iterable[Iterable[str]], delimiter: str | None = None) -> str | None:
    """The mark that most numeric columns call for. A value such as 1,234 fits either, and so has no say."""
    votes = {mark: [0, 0] for mark in MARKS}
    for column in columns:
        texts = set(map(str.strip, islice(dict.fromkeys(column), 200)))
        is_ticked = delimiter != ";" and are_choices(texts, fewest=1 if delimiter == "," else 2)
        if is_ticked or not any("." in text or "," in text for text in texts):
            continue
        fitting = {mark: set(filter(_GRAMMARS[mark].match, texts)) for mark in MARKS}
        mark, other = sorted(MARKS, key=lambda mark: -len(fitting[mark]))
        lead = len(fitting[mark]) - len(fitting[other])
        if lead and len(fitting[mark]) > sum(not is_placeholder(text) for text in texts - fitting[mark]):
            votes[mark][0] += 1
            votes[mark][1] += lead
    return None if votes["."] == votes[","] else max(MARKS, key=votes.__getitem__)


def _cast(text: Arrow) -> Floats:
    numbers = buffers.to_floats(text.cast(pa.float64()))
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def plain_numbers(text: Arrow, mark: str) -> Floats | None:
    """The fast way, for a column in which whatever ends in a digit is a bare number. The other cells come back NaN."""
    offsets, content = buffers.to_bytes(text)
    if (
        not content[offsets[0] : offsets[-1]].size
        or not buffers.to_mask(pc.match_substring_regex(text[:1000], "[0-9]")).any()
    ):
        return None
    if mark == ",":
        content = np.frombuffer(content.tobytes().translate(bytes.maketrans(b",.", b".,")), np.uint8)
    last = content[offsets[1:] - 1]
    ends_in_digit: Mask = (last >= ord("0")) & (last <= ord("9")) & (offsets[1:] > offsets[:-1]) & buffers.valid(text)
    candidates = buffers.from_bytes(offsets, content, ends_in_digit)
    try:
        _cast(candidates[:100])  # Arrow is slow to fail, so let it fail on a few
        return _cast(candidates)
    except pa.ArrowInvalid:
        return None


def formatted_numbers(text: Arrow, mark: str) -> Floats:
    """Drops thousands marks, currency signs and %. Whatever is no number comes back NaN."""
    fits = pc.match_substring_regex(text, _GRAMMARS[mark].pattern)
    matched = text.filter(fits)
    negative = buffers.to_mask(pc.match_substring_regex(matched, f"^[^0-9]*[{_MINUS}(]"))
    digits = pc.replace_substring_regex(matched, f"^[^0-9{mark}]+|[^0-9]+$|[^-+0-9eE{mark}]", "")
    sizes = _cast(pc.replace_substring(digits, ",", "."))
    numbers = np.full(len(text), np.nan)
    numbers[buffers.to_mask(fits)] = np.where(negative, -sizes, sizes)
    return numbers
