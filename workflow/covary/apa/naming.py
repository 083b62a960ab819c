"""What a sentence can do with a label or a level, going by its form. When in doubt, each falls back on a safe form."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal

from covary.apa.numbers import plain
from covary.apa.words import singular, with_article
from covary.data.table import Variable

_ANSWERS = ({"no", "yes"}, {"false", "true"})
_DEGREE = re.compile(r"(very )?(low|medium|middle|moderate|average|normal|high|mild|severe|poor|fair|good|light|heavy)")
_STATES = re.compile(
    r"(low|high|poor|good|severe|heavy|early|late|any|being|having|history of) (?!.*\b(or|vs|versus)\b)[\w -]+"
    r"|([\w-]+ )?((re)?(admission|arrest)|attrition|churn|complications?|death|default|disease|divorce|dropout|failure"
    r"|fracture|injury|mortality|recidivism|recovery|recurrence|relapse|remission|stroke|success|survival|turnover"
    r"|asthma|cancer|dementia|diabetes|disability|hypertension|infection|insurance|obesity|pregnancy|unemployment)"
    r"|([\w-]+ )?(\w+(algia|a?emia|itis|megaly|uria)|o?edema)"
)
# A noun for an act, in a label that does not open with a verb, as "has depression" and "received treatment" do.
_ACTS = re.compile(r"(?!(had|\w+(ed|(?<!ou)s)) )([\w-]+ ){0,2}\w+(tion|sion|ment|ance|ence|ship)")
# "switching wells" or "release with a summons", but not "lives with a partner" or "arrested in 2020".
_EVENTS = re.compile(
    r"[a-z]+ing( [^?]+)?|(?!(\w+(ed|s|ble|re)|whether|ever) )[a-z]{4,} (after|by|for|from|of|to|with|within) [^?]+"
)
_PERSONS = re.compile(
    r"citizen|driver|drinker|graduate|homeowner|immigrant|member|parent|resident|responder|smoker|student|subscriber"
    r"|survivor|user|vegetarian|veteran|volunteer|voter"
)
_PARTICIPLES = re.compile(r"employed|exposed|insured|married|treated|vaccinated")
_DOERS = {"drinking": "drinker", "smoking": "smoker", "volunteering": "volunteer", "voting": "voter"}
_DOERS |= dict.fromkeys(("survival", "survived"), "survivor")
_VERBS = {"death": "died", "default": "defaulted", "dropout": "dropped out", "mortality": "died"}
_VERBS |= {"recovery": "recovered", "relapse": "relapsed", "survival": "survived", "volunteering": "volunteered"}
_HAD = re.compile(
    r"(low|high|poor|good|severe) .+|.*(asthma|cancer|dementia|diabetes|disease|hypertension|obesity|emia|itis|megaly)"
)
# Levels that cannot stand between "the" and "group" without quotation marks.
_NO_ADJECTIVE = re.compile(
    r"(some|no|not|less|more|too|about|for|against|in|at|on|with|without|under|over|before|after|did|has|had) "
    r"|\w+ed (at|by|from|in|of|to|with) "
    r"|none|never|rarely|seldom|sometimes|often|always|occasional|frequent|(some|other|any|all|both)$"
)
_POSSESSIONS = re.compile(r"((college|university|school|high school) )?(degree|diploma)|car|job|mortgage|partner|pet")
_CURRENCIES = {"dollars": "$", "euros": "€", "$": "$", "€": "€", "£": "£"}
_PLACES = ("city", "continent", "country", "county", "nation", "province")
_DATED = re.compile(r"(?P<what>.+ (in|at)) (?P<when>\d{4}|baseline|follow-up|([Tt]ime|[Ww]ave) \d+)")
_DENIAL = re.compile(r"(?P<head>.+ (had|was|were)) not (?P<tail>.+)")
_SHARED_HEAD = re.compile(r".+? (who|whose|of|with|without|in|from) ")


def was(label: object) -> str:
    """The verb for a label: "age was", "test scores were"."""
    words, single = str(label).split(), singular(str(label)).split()
    head = next((word.lower() for word in words if word not in single and not word.isupper()), "")
    return "were" if head and not head.endswith(("is", "ics", "bias", "diabetes", "measles", "os")) else "was"


def names_a_state(label: object, levels: Iterable[str]) -> bool:
    """Whether a yes or a 1 surely means having it. A 1 for "transmission" may be either kind."""
    given, text = {level.casefold() for level in levels}, str(label).casefold()
    if given == {"absent", "present"}:
        return True
    state = (given in _ANSWERS or given == {"0", "1"}) and _STATES.fullmatch(text)
    return bool(state or (given in _ANSWERS and _ACTS.fullmatch(text)))


def event_noun(variable: Variable, level: str, other: str, cases: object = "cases") -> str:
    """As it follows "the odds of": "relapse", "low birth weight", "being a smoker". Empty if the words make none."""
    act = level.casefold() == "yes" and _EVENTS.fullmatch(variable.label)
    if is_affirmed(level) and (act or names_a_state(variable.label, (level, other))):
        return variable.label
    if is_degree(level):
        return f"{level.lower()} {variable.label}"
    if level_form(variable) != "noun" or (variable.groups and level not in variable.groups):
        return ""
    plain_word = level.lower() if re.fullmatch("(fe)?males?|(wo)?men|boys|girls", level, re.IGNORECASE) else level
    return f"being {with_article(singular(group_nouns(variable, cases).get(level, plain_word))).unescape()}"


def as_predicate(event: str) -> str | None:
    """ "survived" or "had low birth weight", where the event surely makes one."""
    return _VERBS.get(event) or (f"had {event}" if _HAD.fullmatch(event) else None)


def needs_quotes(variable: Variable) -> bool:
    """All of a variable's levels are quoted, or none."""
    awkward = any(_NO_ADJECTIVE.match(level.casefold()) for level in variable.levels)
    return level_form(variable) == "code" or (level_form(variable) == "adjective" and awkward)


def at_a_higher_level(variable: Variable) -> str:
    """As it follows "the odds of": "a higher rating", "higher satisfaction"."""
    head = re.split(" (?:of|for|in|on|at) ", variable.label)[0].split()[-1]
    if head in ("class", "grade", "level", "rank", "rating", "score", "stage"):
        return f"a higher {variable.label}"
    if variable.levels and all(map(is_degree, variable.levels)):
        return f"higher {variable.label}"
    return f"{'being in a higher category' if variable.levels else 'a higher value'} of {variable.label}"


def is_degree(level: str) -> bool:
    return bool(_DEGREE.fullmatch(level.casefold()))


def group_nouns(variable: Variable, cases: object = "cases") -> Mapping[str, str]:
    """The spec's own, or those that a yes and a no surely stand for: "smokers", "unmarried women"."""
    label, levels = variable.label.casefold(), {level.casefold() for level in variable.levels}
    if variable.groups or levels not in _ANSWERS:
        return variable.groups
    if _PERSONS.fullmatch(label := _DOERS.get(label, label)):
        return {level: f"{'' if is_affirmed(level) else 'non'}{label}s" for level in variable.levels}
    if _PARTICIPLES.fullmatch(label):
        return {level: f"{'' if is_affirmed(level) else 'un'}{label} {cases}" for level in variable.levels}
    if _POSSESSIONS.fullmatch(label := label.removeprefix("a ")):
        return {level: f"{cases} {'with' if is_affirmed(level) else 'without'} a {label}" for level in variable.levels}
    return {}


def place(level: str, variable: Variable) -> str | None:
    """ "Norway" or "the USA", if the variable's levels are places."""
    if variable.label.casefold() not in _PLACES or not all(each[:1].isupper() for each in variable.levels):
        return None
    return f"the {level}" if re.match(r"(USA?|UK|United|Netherlands|Philippines)\b|.* Republic$", level) else level


def level_form(variable: Variable) -> Literal["noun", "presence", "degree", "adjective", "name", "code"]:
    """As in "smokers", "births with hypertension", "those with low status", "the rural group", "dose 2", "coded 1"."""
    levels = {level.casefold() for level in variable.levels} or {"0", "1"}
    if group_nouns(variable):
        return "noun"
    if names_a_state(variable.label, levels):
        return "presence"
    if levels & {"yes", "no", "true", "false"} or levels == {"0", "1"}:
        return "code"
    if not all(level[:1].isalpha() and len(level) > 2 for level in levels):
        return "name"
    if all(map(is_degree, levels)):
        return "degree"
    return "noun" if levels == {"male", "female"} or all(was(level) == "were" for level in levels) else "adjective"


def is_a_level(label: object) -> bool:
    """One that rises, as a rate does, where an amount such as income has more of it added."""
    return bool(
        re.search(
            r"\b(concentration|distance|index|level|power|pressure|rate|ratio|score|share|size|speed)\b", str(label)
        )
    )


def shortened(label: object) -> str:
    """For a second mention: "contact" for "contact with neighbors"."""
    return re.split(" (?:on|with|about|toward|at) ", str(label))[0]


def in_units(number: str, unit: str | None, named: bool = True) -> str:
    """As in "3 years", "3%", "$3" or "3 thousand miles". Unless the unit is to be `named`, only a sign is added."""
    if sign := _CURRENCIES.get(unit or ""):
        return re.sub(r"(?=\d)", sign, number, count=1)
    if unit == "%" or not (unit and named):
        return number + "%" * (unit == "%")
    counted = re.sub("^(hundred|thousand|million|billion)s of ", r"\1 ", unit)
    return f"{number} {singular(unit) if number == '1' and counted == unit else counted}"


def exposure_unit(variable: Variable, amount: float) -> str:
    """As in "1,000 months of service", "hour" or "100 units of area"."""
    unit = variable.unit or (variable.label if was(variable.label) == "were" else f"units of {variable.label}")
    return singular(unit) if amount == 1 else f"{plain(amount)} {unit}"


def is_affirmed(level: object) -> bool:
    """Whether a level of a variable of the form "presence" is the one that has it."""
    return str(level).casefold() in ("yes", "true", "present", "1", "1.0")


def as_those(phrase: str, variable: Variable, cases: object) -> str:
    """Where every group is "women who …" or "infants of …", the second that a sentence names is "those …"."""
    nouns = group_nouns(variable, cases).values()
    for noun in (noun for noun in nouns if noun in phrase):
        # "those who had not", after "women who had attended college"
        if (denial := _DENIAL.fullmatch(noun)) and f"{denial['head']} {denial['tail']}" in nouns:
            phrase = phrase.replace(noun, f"{denial['head']} not")
    heads = {found and found[0].rsplit(maxsplit=1)[0] for found in map(_SHARED_HEAD.match, nouns)}
    return phrase.replace(f"{head} ", "those ") if len(heads) == 1 and (head := heads.pop()) else phrase


def dated_once(labels: Iterable[object], subject: object = "") -> list[str]:
    """Labels without the occasion that their subject names, or one label on several: "trust in 1960", "1965"."""
    texts = [str(label) for label in labels]
    dated = [found for found in map(_DATED.fullmatch, texts) if found]
    if len(dated) < len(texts):
        return texts
    if all(str(subject).endswith(" " + each["when"]) for each in dated):
        return [each["what"].rpartition(" ")[0] for each in dated]
    return [texts[0], *(each["when"] for each in dated[1:])] if len({each["what"] for each in dated}) == 1 else texts
