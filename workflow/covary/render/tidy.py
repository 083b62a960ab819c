"""Cleans up what laying a sentence out over a template's lines leaves behind."""

import html
import re

from markupsafe import Markup

_BLOCK = r"(?:p|h\d|div|section|figure|figcaption|li|ul|ol|dl|dt|dd|nav|header|main|body)"
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[ \t\r\n]+", " "),
        (r" (?=[,;:)]|\.(?![\d.]))", ""),
        (r"\( ", "("),
        (r"(?<!\.)([.?!])((?:</i>|</a>|”)*)\.(?![.\d])", r"\1\2"),
        (r"”([,.])(?![\d.])", r"\1”"),
        (rf" ?(</?{_BLOCK}\b[^>]*>) ?", r"\1"),
        (r"<p></p>", ""),
        (rf"</{_BLOCK}>", "\\g<0>\n"),
    )
]


def tidy(markup: str) -> Markup:
    text = str(markup)
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    return Markup(text.strip())


def as_text(markup: str) -> str:
    """What a reader sees of it, on one line and with ordinary spaces."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", str(markup))).split())
