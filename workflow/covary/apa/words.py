"""The small grammar that prose needs: counts, lists, plurals, articles and capitals."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

from markupsafe import Markup, escape

from covary.apa import numbers
from covary.nouns import singular as singular

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
TAKES_THE = r"((average|mean|total) )?(number|percentage|proportion|share) of "
_APOSTROPHE = re.compile(
    r"(<(code|dt)\b.*?</\2>|</?[a-z][^>]*>)|(?<=\w)(?:'|&#39;)(?=\w)|(?<=[sS])(?:'|&#39;)(?= )", re.S
)
_MINOR_WORDS = re.compile(r"a|an|and|as|at|but|by|for|if|in|nor|of|off|on|or|per|so|the|to|up|via|vs\.?|yet")


def count(n: int) -> str:
    """Words for zero to nine, and numerals from 10."""
    return _SMALL.split()[n] if 0 <= n < 10 else numbers.integer(n)


def ordinal(n: int) -> str:
    """Words for first to ninth, and numerals from 10th."""
    if n < 10:
        return _ORDINALS.split()[n - 1]
    return f"{n}{'th' if n % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(n % 10, 'th')}"


def opening_count(n: int) -> str:
    """A count that can open a sentence: `Three`, `Forty-five`, `A total of 928`."""
    if n >= 100:
        return f"A total of {numbers.integer(n)}"
    tens, ones = divmod(n, 10)
    small = _SMALL.split()
    return (small[n] if n < 20 else _TENS.split()[tens - 2] + (f"-{small[ones]}" if ones else "")).capitalize()


def series(items: Iterable[object], conjunction: str = "and") -> Markup:
    """`a`, `a and b`, `a, b, and c`. Semicolons separate items that hold commas outside parentheses."""
    parts = [escape(item) for item in items]
    if len(parts) < 3:
        return escape(f" {conjunction} ").join(parts)
    comma = ";" if any(", " in re.sub(r"\([^)]*\)", "", part) for part in parts) else ","
    return Markup(f"{comma} ").join([*parts[:-1], escape(f"{conjunction} ") + parts[-1]])


def with_article(phrase: object) -> Markup:
    """`an occupation`, `a unit`, `an 8`."""
    text = escape(phrase).striptags().lower()
    vowel_sound = re.match(r"(?!uni[^nm]|us[eua]|ut[ie]|eu|one\b)[aeiou]|hour|hono|heir|8|1[18](?!\d)", text)
    return Markup("an " if vowel_sound else "a ") + escape(phrase)


def possessive(plural: object) -> str:
    return f"{plural}’" + "s" * (not str(plural).endswith("s"))


def capital(text: str) -> str:
    """Raises the first letter, unless the word has capitals of its own (`pH`) or is a Greek symbol."""
    word = text.partition(" ")[0]
    return text if word != word.lower() or "α" <= text[:1] <= "ω" else text[:1].upper() + text[1:]


class Labelled(Protocol):
    @property
    def label(self) -> str: ...
    @property
    def unit(self) -> str | None: ...


def axis_label(variable: Labelled) -> str:
    """`Income (dollars)`, for an axis or the stub of a table."""
    named = not variable.unit or variable.unit in variable.label.lower().split()  # as in "years of service"
    return capital(variable.label) + ("" if named else f" ({variable.unit})")


def opening(phrase: object) -> Markup:
    """A phrase that opens a sentence, which a numeral or a symbol may not do."""
    text = escape(phrase).strip()
    text = "the " + text if re.match(TAKES_THE, text) else text
    return Markup(capital(str(text))) if text[:1].isalpha() else Markup("The variable ") + text


def curled(markup: str) -> str:
    """Apostrophes in and after words, as they are printed. Code, file names and the insides of tags are left alone."""
    return _APOSTROPHE.sub(lambda found: found[1] or "’", markup)


def title_case(title: object) -> Markup:
    """APA title case. Marked-up symbols, entities and words that have capitals of their own are left alone."""
    text = " ".join(str(escape(title)).split())

    def word(match: re.Match[str]) -> str:
        starts = match.start() == 0 or text[: match.start()].endswith((": ", "? "))
        minor = _MINOR_WORDS.fullmatch(match[0]) and not starts and match.end() < len(text)
        return match[0] if minor or match[0][0] in "<&" else capital(match[0])

    return Markup(re.sub(r"<(i|sub)>.*?</\1>|<[^>]*>|&#?\w+;|\w(?:[\w’.]|&#39;)*", word, text))


@dataclass(frozen=True)
class Noun:
    """What a dataset calls its rows. It prints as the plural."""

    plural: str

    def __str__(self) -> str:
        return self.plural

    @property
    def singular(self) -> str:
        return singular(self.plural)

    def of(self, n: int) -> str:
        return self.singular if n == 1 else self.plural

    def count(self, n: int) -> str:
        """`one occupation`, `45 occupations`"""
        return f"{count(n)} {self.of(n)}"

    def opening_count(self, n: int) -> str:
        return f"{opening_count(n)} {self.of(n)}"
