"""Cleans up what laying a sentence out over a template's lines leaves behind."""

import html
import re

from markupsafe import Markup

from covary.apa.words import TAKES_THE

SHORT_PARAGRAPH, LONG_PARAGRAPH = 260, 1000  # characters
_BLOCK = r"(?:p|h\d|div|section|figure|figcaption|li|ul|ol|dl|dt|dd|nav|header|main|body)"
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"[ \t\r\n]+", " "),
        (r" (?=[,;:)]|\.(?![\d.]))", ""),
        (r"\( ", "("),
        (
            rf"(,|\b(?:and|between|by|for|from|in|of|on|or|predict|to|when|where|[Ww]ith|[Aa]s)) (?={TAKES_THE})",
            r"\1 the ",
        ),
        (r"(?<!\.)([.?!])((?:</i>|</a>|”)*)\.(?![.\d])", r"\1\2"),
        (r"”([,.])(?![\d.])", r"\1”"),
        (rf" ?(</?{_BLOCK}\b[^>]*>) ?", r"\1"),
        (r"<p></p>", ""),
        (r" (?=<exhibit )", ""),
        (rf"</{_BLOCK}>", "\\g<0>\n"),
    )
]


def tidy(markup: str) -> Markup:
    text = str(markup)
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    return Markup(text.strip())


def run_together(markup: str) -> Markup:
    """Joins each very short paragraph to its neighbour, so that a section does not read as a list."""
    text = str(tidy(markup))
    pair = re.compile(r"<p>([^\n]*)</p>\n<p>([^\n]*)</p>")
    start = 0
    while found := pair.search(text, start):
        sizes = [len(as_text(paragraph)) for paragraph in found.groups()]
        if min(sizes) < SHORT_PARAGRAPH and sum(sizes) < LONG_PARAGRAPH:
            text = f"{text[: found.start()]}<p>{found[1]} {found[2]}</p>{text[found.end() :]}"
        else:
            start = found.start(2) - len("<p>")
    return Markup(text)


def opened_with(markup: Markup, sentences: Markup) -> Markup:
    """Puts sentences at the start of the first paragraph."""
    return Markup("<p>{} {}" if markup.startswith("<p>") else "<p>{}</p>{}").format(
        sentences, markup.removeprefix("<p>")
    )


def closed_with(markup: Markup, sentences: Markup, paragraph: int = -1) -> Markup:
    """Puts sentences at the end of a paragraph that is not a note, if there is one."""
    paragraphs = list(re.finditer(r"<p>[^\n]*(?=</p>)", markup))
    if not paragraphs:
        return markup + Markup("<p>{}</p>").format(sentences)
    end = paragraphs[paragraph].end()
    return Markup("{} {}{}").format(markup[:end], sentences, markup[end:])


def cited_first(sentences: Markup, call_out: Markup) -> Markup:
    """Puts a call-out at the end of the first sentence."""
    end = re.search(r"(?<=[\da-z)>%])\.(?=\s+[A-Z]|$)", sentences)
    return sentences[: end.start()] + " " + call_out + sentences[end.start() :] if end else sentences + " " + call_out


def as_text(markup: str) -> str:
    """What a reader sees of it, on one line and with ordinary spaces."""
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", str(markup))).split())
