"""What a report keeps track of while its templates render: tables and figures, citations, and what was said."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from covary.apa.table import Table
from covary.apa.words import curled
from covary.figures.paper import TEXT_WIDTH
from covary.report.citations import Citations
from covary.report.contents import Contents
from covary.report.exhibits import Exhibits
from covary.report.spreadsheet import table_csv
from covary.report.table_layout import lay_out
from covary.report.tidy import as_text, tidy

UNBROKEN_ROWS = 22  # a longer table may run over a page


@dataclass(frozen=True)
class Page:
    html: str
    tables: Mapping[str, bytes]  # as CSV, by name
    figures: Sequence[str]  # the names of those that are shown, which are painted later
    supplement: str | None = None  # the appendix, when it is a document of its own


class Document:
    def __init__(self, contents: Contents) -> None:
        self.exhibits = Exhibits(contents.report)
        self._contents = contents
        self._citations = Citations(contents.templates, contents.dataset.source)
        self._said: set[object] = set()
        self._appendix = ""
        self._kept: list[str] = []
        self._tables: dict[str, bytes] = {}
        self._figures: list[str] = []

    def helpers(self) -> dict[str, Any]:
        return {
            "once": self._once,
            "cite": self._citations.parenthetical,
            "cite_narrative": self._citations.narrative,
            "cite_source": self._citations.source,
            "references": self._citations.references,
            "begin_appendix": self._begin_appendix,
            "moved_exhibits": Markup("<moved>"),
        }

    def table(self, name: str, table: Table, title: Markup, note: Markup, stars: bool, label: str) -> str:
        self._tables[name] = table_csv(table)
        parts = lay_out(table, TEXT_WIDTH[self._contents.report.paper])
        grids = [self.keep(curled(self._macros.grid(part))) for part in parts]
        levels = self._contents.style.star_levels if stars else ()
        is_long = sum(len(part.rows) for part in parts) > UNBROKEN_ROWS
        return str(self._macros.table(name, label, title, grids, is_long, note, levels))

    def figure(self, name: str, alt: str, title: Markup, note: Markup, label: str) -> str:
        self._figures.append(name)
        alt = as_text(tidy(alt)) if isinstance(alt, Markup) else " ".join(alt.split())
        image = self.keep(self._macros.image(name, alt))
        return str(self._macros.figure(name, label, title, image, note))

    def distinct(self, kind: str, title: Markup, apart: Markup, heading: Markup) -> Markup:
        """Two analyses may give their tables the same title. `apart` says how the second model differs, if it can."""
        choices = (title, tidy(title + " " + apart), title + ": " + heading)
        return next((each for each in choices if self._once((kind, as_text(each)))), choices[-1])

    def keep(self, markup: str) -> Markup:
        """Stands in for markup that is to reach the page exactly as it is. Its call-outs are still filled in."""
        pieces = re.split(r"(<ref [^>]*>)", str(markup))
        for index in range(0, len(pieces), 2):
            self._kept.append(pieces[index])
            pieces[index] = f"<kept {len(self._kept) - 1}>"
        return Markup("".join(pieces))

    def finish(self, main: str, supplement: str | None) -> Page:
        both = self.exhibits.in_order(f"{main}<supplement>{supplement or ''}")
        self.exhibits.number(both)
        main, _, supplement = both.partition("<supplement>")
        pages = self._finished(main, main), self._finished(supplement, main) if supplement else None
        return Page(pages[0], self._tables, self._figures, pages[1])

    def _finished(self, rendered: str, main: str) -> str:
        page = curled(tidy(self.exhibits.placed(rendered, self._macros.mention, main)))
        page = re.sub(r"<kept (\d+)>", lambda match: self._kept[int(match[1])], page)
        return self._citations.listed(page) + "\n"

    @property
    def _macros(self) -> Any:
        return self._contents.templates.get_template("floats.html.j2").module

    def _once(self, key: object) -> bool:
        first = key not in self._said
        self._said.add(key)
        return first

    def _begin_appendix(self) -> str:
        self._appendix = chr(ord(self._appendix) + 1) if self._appendix else "A"
        return self._appendix
