"""Tables and figures: where each one stands, its number, and its call-outs.

Templates leave tokens, since a number is known only when the whole report has been planned and rendered.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, get_args

from markupsafe import Markup

from covary.apa.style import NO_BREAK
from covary.errors import CovaryError, suggest
from covary.spec.report import Length, ReportSpec

type Place = Literal["main", "appendix"]
type From = Length | Literal["never"]  # the shortest length at which an exhibit is in the main text

_SHOWN = re.compile(r"<exhibit (\S+?)>")
_CALLED = re.compile(r"(\)\s*(?=<see))?<(see|ref) ([^>]*)>")
_APPENDIX = re.compile(r'<section id="supplement".*?(?=<h2>)', re.S)
_CITED_HEADING = re.compile(r'<h2 id="cited">.*?</h2>', re.S)
_BARE_HEADING = re.compile(r"<h2>(?:(?!</h2>).)*</h2>\s*(?:<p>\s*<unmentioned [^>]*></p>\s*)*(?=<h2>|</section>)")


@dataclass(frozen=True)
class Exhibit:
    kind: str  # "table" or "figure"
    name: str  # of its file
    title: Markup  # as it would stand after "shows the"
    place: Place
    markup: Callable[[str], str]  # given its label

    @property
    def anchor(self) -> str:
        return f"{self.kind}-{self.name}"

    @property
    def token(self) -> Markup:
        return Markup("<exhibit {}>").format(self.anchor)


@dataclass(frozen=True)
class Wishes:
    """What the authors asked of one analysis's exhibits, by key."""

    show: Sequence[str] = ()
    hide: Sequence[str] = ()
    called_out: Sequence[str] = ()

    def place(self, key: str, main: From, report: ReportSpec) -> Place | None:
        lengths = get_args(Length.__value__)
        if key in self.hide and key not in self.called_out:
            return None
        if key in self.show or main in lengths[: lengths.index(report.length) + 1]:
            return "main"
        if report.appendix != "none":
            return "appendix"
        return "main" if key in self.called_out else None


def reference(anchor: str) -> Markup:
    """Becomes "Table 2". The exhibit must be shown."""
    return Markup("<ref {}>").format(anchor)


def see(anchors: Iterable[str]) -> Markup:
    """Becomes "(Table 2; Figure 1)" for those that are shown, or else nothing."""
    return Markup("<see {}>").format(" ".join(anchors))


def _called(page: str) -> list[str]:
    return [anchor for *_, anchors in _CALLED.findall(page) for anchor in anchors.split()]


def with_call_outs(text: Markup) -> Markup:
    """Ends the paragraph before each run of exhibits with a place for the call-outs that they may lack."""

    def marked(run: re.Match[str]) -> str:
        return f"<p>{run[1] or ''} <unmentioned {' '.join(_SHOWN.findall(run[2]))}></p>\n{run[2]}"

    return Markup(re.sub(r"(?:<p>([^\n]*)</p>\s*)?((?:<exhibit \S+?>\s*)+)", marked, text))


@dataclass
class Exhibits:
    _report: ReportSpec
    _all: dict[str, Exhibit] = field(default_factory=dict)
    _labels: dict[str, str] = field(default_factory=dict)

    def add(self, exhibit: Exhibit) -> None:
        self._all[exhibit.anchor] = exhibit

    def in_order(self, pages: str) -> str:
        """Numbers go by mention, so neighbours trade places, and the appendix opens with what the text calls out."""
        ranks = {anchor: rank for rank, anchor in enumerate(dict.fromkeys(_called(pages)))}

        def traded(run: re.Match[str]) -> str:
            anchors = sorted(_SHOWN.findall(run[0]), key=lambda anchor: ranks.get(anchor, len(ranks)))
            queues = {kind: [a for a in anchors if self._kind(a) == kind] for kind in map(self._kind, anchors)}
            return _SHOWN.sub(lambda token: f"<exhibit {queues[self._kind(token[1])].pop(0)}>", run[0])

        pages = re.sub(r"(?:<exhibit \S+?>\s*)+", traded, pages)
        start = found.end() if (found := _APPENDIX.search(pages)) else len(pages)
        before, rest = pages[:start], pages[start:]
        shown = _SHOWN.findall(rest)
        called = dict.fromkeys(anchor for anchor in _called(before) if anchor in shown)
        wanted = [*called, *(anchor for anchor in shown if anchor not in called)]
        if sorted(wanted, key=self._kind) == sorted(shown, key=self._kind):
            return _CITED_HEADING.sub("", pages)
        rest = _SHOWN.sub(lambda token: "" if token[1] in called else token[0], rest)
        return before + "".join(str(self._all[anchor].token) for anchor in called) + _BARE_HEADING.sub("", rest)

    def _kind(self, anchor: str) -> str:
        return self._all[anchor].kind

    def number(self, pages: str) -> None:
        counts = Counter[tuple[str, str]]()
        letters = {"main": "", "appendix": "S" if self._report.appendix == "separate" else "A"}
        for exhibit in (self._all[anchor] for anchor in dict.fromkeys(_SHOWN.findall(pages))):
            counts[series := (exhibit.kind, exhibit.place)] += 1
            number = f"{letters[exhibit.place]}{self._report.number_prefix}{counts[series]}"
            self._labels[exhibit.anchor] = f"{exhibit.kind.capitalize()} {number}"

    def placed(self, page: str, mention: Callable[[list[tuple[Markup, Exhibit]]], str], main: str) -> str:
        """Fills in every token of one page. `mention` words the call-outs that neither it nor the main text made."""
        here = dict.fromkeys(_SHOWN.findall(page))
        if self._report.exhibits == "end":
            moved = [self._all[anchor] for anchor in here if self._all[anchor].place == "main"]
            page = _SHOWN.sub(lambda token: "" if self._all[token[1]].place == "main" else token[0], page)
            page = page.replace(
                "<moved>", "".join(each.token for each in sorted(moved, key=lambda e: e.kind != "table"))
            )
        called = {*_called(page), *_called(main)}

        def link(anchor: str) -> Markup:
            if anchor not in self._labels:
                advice = suggest(anchor, self._labels)
                raise CovaryError(f'The text calls out "{anchor}", which the report does not show. {advice}')
            label = self._labels[anchor].replace(" ", NO_BREAK)
            return Markup('<a class="ref" href="#{}">{}</a>' if anchor in here else "{1}").format(anchor, label)

        def call_out(token: re.Match[str]) -> str:
            closing, kind, anchors = token.groups("")
            if kind == "ref":
                return link(anchors)
            links = "; ".join(link(anchor) for anchor in anchors.split() if anchor in self._labels)
            return closing if not links else f"; {links})" if closing else f"({links})"

        def unmentioned(token: re.Match[str]) -> str:
            return mention([(link(anchor), self._all[anchor]) for anchor in token[1].split() if anchor not in called])

        page = re.sub(r"<unmentioned ([^>]*)>", unmentioned, page)
        page = _SHOWN.sub(lambda token: self._all[token[1]].markup(self._labels[token[1]]), page)
        return _CALLED.sub(call_out, page)
