"""The singular of an English noun, such as the one that a dataset has for its rows."""

import re

_PREPOSITION = re.compile(
    r" (?:of|per|in|with|without|at|from|on|for|under|over|aged|who|whose|that|not) | (?=Celsius|Fahrenheit)"
    r"|(?<=omen|dren|ople|ents|ants|ults) (?=[a-z]+ing\b)"
)
_SINGULAR_ENDINGS = (
    (r"people$", "person"),
    (r"children$", "child"),
    (r"(?<!speci)men$", "man"),
    (r"feet$", "foot"),
    (r"teeth$", "tooth"),
    (r"\bmice$", "mouse"),
    (r"alumni$", "alumnus"),
    (r"stimuli$", "stimulus"),
    (r"\b(species|series|news|celsius|lens)$", r"\1"),
    (r"(movie|calorie|cookie|rookie|\btie|\bpie)s$", r"\1"),
    (r"(analy|diagno|the|cri)ses$", r"\1sis"),
    (r"(wi|kni|\bli)ves$", r"\1fe"),
    (r"(cal|hal|wol|lea|shel)ves$", r"\1f"),
    (r"([^aeiou])ies$", r"\1y"),
    (r"(ss|sh|(?<!a)ch|each|oach|x|\bbus|campus|virus|status|iris|census|fetus|tomato|potato)es$", r"\1"),
    (r"(?<=[a-z]{2})(?<![su])s$", ""),
)


def singular(plural: str) -> str:
    """`married women` to `married woman`, `years of age` to `year of age`. Symbols such as `ms` stay."""
    split = _PREPOSITION.search(plural)
    head, tail = (plural[: split.start()], plural[split.start() :]) if split else (plural, "")
    for ending, replacement in _SINGULAR_ENDINGS:
        if re.search(ending, head, re.IGNORECASE):
            return re.sub(ending, replacement, head, flags=re.IGNORECASE) + tail
    return plural
