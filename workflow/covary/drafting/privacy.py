"""Recognizes columns that could identify a person, and those that only a survey tool cares about."""

import re
from collections.abc import Sequence

from covary.data.spelling import folded

_PERSONAL_NAME = re.compile(
    r"\b((first|last|given|family|middle|full|maiden|sur|fore|nick|user|vor|nach|f|l) ?)?names?\b|\binitials\b"
    r"|\b(nom|prénom|nombre|apellidos?|naam|nome)$|\be ?mail\b|\b(address|adresse|street|passport)\b"
    r"|\b(tele|cell)?(phone|fon)\b|\b(contact|nhs|insurance) (number|no)\b"
    r"|^(mobile|tel|fax)( (number|no))?$|\bip( ?addr(ess)?)?$"
    r"|\b(zip|post|postal) ?code\b|^zip$|\b(ssn|dob|mrn|iban)\b|social security|date of birth|birth ?(date|day)"
    r"|\b(prolific|mturk|worker) ?p?id\b|^recipient\b"
)
_NAME_OF_A_THING = re.compile(r"(country|region|state|province|county|city|species|product|brand) name")
_COORDINATE = re.compile(r"\b(latitude|longitude)\b")
_PERSONAL_VALUE = re.compile(
    r"[^@\s]+@[^@\s]+\.\w+|(\d{1,3}\.){3}\d{1,3}|([0-9a-f]{0,4}:){4,7}[0-9a-f]{0,4}|\d{3}-\d{2}-\d{4}"
    r"|\+\d[\d ()./-]{8,}|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}|(mrs?|ms|miss|dr|prof)\.? \w.*"
)
_BOOKKEEPING = re.compile(
    r"(start|end|recorded) date|timestamp|progress|finished|(collector|response) (id|set)|external reference"
    r"|distribution channel|user language|duration in seconds|unnamed \d+|index level \d+"
)
_IDENTIFIER = re.compile(r"(.* )?id|id .*|(case|subject|participant|respondent|record)( (number|no|code))?|caseid|pid")


def _words(heading: str) -> str:
    """`IPAddress` and `ip_address` both become `ip address`, and `name2` becomes `name 2`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z])(?=[A-Z][a-z])", " ", heading)
    return " ".join(re.findall(r"[^\W_]+", folded(spaced)))


def looks_personal(heading: str, label: str | None, values: Sequence[str], is_small_number: bool) -> bool:
    """A small number, such as the hours spent on the phone, identifies nobody unless it is a coordinate."""
    patterns = (
        [_COORDINATE]
        if is_small_number or _NAME_OF_A_THING.fullmatch(_words(heading))
        else [_COORDINATE, _PERSONAL_NAME]
    )
    if any(pattern.search(_words(text)) for pattern in patterns for text in (heading, label or "")):
        return True
    return any(len(value) < 200 and _PERSONAL_VALUE.fullmatch(folded(value)) for value in values)


def is_bookkeeping(heading: str) -> bool:
    return bool(_BOOKKEEPING.fullmatch(_words(heading)))


def names_an_id(heading: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(_words(heading)))
