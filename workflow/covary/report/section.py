"""A report's analyses as its templates see them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from markupsafe import Markup, escape

from covary.analyses import registry
from covary.analyses.declared import placed
from covary.analyses.runner import Analysis
from covary.analysis_type import Caution
from covary.apa.words import title_case
from covary.errors import CovaryError, suggest
from covary.findings import missing
from covary.findings.registry import judge
from covary.models.spec import ModelSpec
from covary.report.contents import Contents
from covary.report.document import Document
from covary.report.exhibits import Exhibit, From, Wishes, reference, see, with_call_outs
from covary.report.names import OVERVIEW_PREFIX, file_prefixes
from covary.report.tidy import closed_with, opened_with, tidy
from covary.spec.report import AnalysisSpec


@dataclass(frozen=True)
class Sections:
    """The sections of one document, and what they share."""

    contents: Contents
    document: Document
    name_cases: bool

    @cached_property
    def prefixes(self) -> Mapping[str | None, str]:
        return {None: OVERVIEW_PREFIX} | dict(file_prefixes(self.contents.specs).items())

    @cached_property
    def analyses(self) -> list[Section]:
        contents = self.contents
        return [Section(self, name, contents.specs[name], contents.analyses[name]) for name in contents.plan.order]

    @cached_property
    def overview(self) -> Section:
        analysis = self.contents.overview.descriptives
        return Section(self, None, analysis.spec, analysis)

    @cached_property
    def context(self) -> dict[str, Any]:
        contents = self.contents
        return {
            **self.document.helpers(),
            "v": lambda name: contents.overview.variables[name],
            "cases": contents.cases,
            "file_cases": replace(contents.cases, plural=contents.dataset.cases),
            "case": lambda case: case.shown(self.name_cases),
            "has_cases": contents.overview.has_cases,
            "name_cases": self.name_cases,
            "apa": contents.style,
            "settings": contents.report,
            "brief": contents.report.length == "brief",
            "full": contents.report.length == "full",
            "dataset": contents.dataset,
            "analyses": self.analyses,
        }


class Section:
    def __init__(self, sections: Sections, name: str | None, spec: AnalysisSpec, analysis: Analysis) -> None:
        self.name, self.spec, self.result, self.rows = name, spec, analysis.estimated.result, analysis.rows
        self.cautions, self.missing, self.where = list(analysis.estimated.cautions), analysis.missing, analysis.where
        self._sections, self._contents, self._analysis = sections, sections.contents, analysis
        self._wishes = Wishes(spec.show, spec.hide, self._contents.called_out.get(name, ()))
        self._shown = self._contents.presentation(name, sections.name_cases, [*spec.show, *self._wishes.called_out])
        self._stated: set[str] = set()
        self._unclaimed = list(self._shown.hypotheses)
        self._made: set[str] = set()
        self._in_appendix = False
        self._displaced: dict[str, list[Markup]] = {"main": [], "appendix": []}

    @property
    def anchor(self) -> str:
        return f"results-{self._sections.prefixes[self.name]}" if self.name else "descriptives"

    @cached_property
    def found(self) -> object:
        return judge(self.spec, self.result, self._shown)

    @cached_property
    def heading(self) -> Markup:
        """Two analyses that nothing else tells apart go by their names."""
        everyone = [self._sections.overview, *self._sections.analyses]
        if self._own_heading not in [section._own_heading for section in everyone[: everyone.index(self)]]:
            return self._own_heading
        return self._own_heading + ": " + title_case(str(self.name).replace("-", " ").replace("_", " "))

    @property
    def has_appendix(self) -> bool:
        return self._contents.report.appendix != "none" and bool(self._parts["appendix"])

    def render(self, part: str) -> Markup:
        return self._parts[part] if part in ("results", "appendix") else self._template(part)

    def caution(self, kind: str) -> Markup:
        self._stated.add(kind)
        return Markup(" ").join(self.word(caution) for caution in self.cautions if caution.kind == kind)

    def unstated_cautions(self) -> Markup:
        kinds = dict.fromkeys(caution.kind for caution in self.cautions if caution.kind not in self._stated)
        return Markup(" ").join(map(self.caution, kinds))

    def word(self, caution: Caution, alone: bool = False) -> Markup:
        """With `alone`, it is worded in full, to be read without the document."""
        context = (
            self._context | {"alone": alone} | ({"once": lambda key: True, "see": lambda *_, **__: ""} if alone else {})
        )
        return tidy(self._macro("cautions", caution.kind.replace("-", "_"), context)(**caution.facts))

    @cached_property
    def _parts(self) -> dict[str, Markup]:
        """Both are rendered together, since each may hold what belongs in the other."""
        main = self._template("results")
        if self._unclaimed:
            verdicts = tidy(
                Markup(" ").join(map(self._macro("hypotheses", "unclaimed", self._context), self._unclaimed))
            )
            leads = len(self._unclaimed) == len(self._shown.hypotheses)
            main = opened_with(main, verdicts) if leads else closed_with(main, verdicts, paragraph=0)
        main = closed_with(main, self.unstated_cautions())
        self._in_appendix = True
        appendix = self._template("appendix")
        if self.missing:
            gaps = missing.gaps(self.missing, self._contents.style)
            template = self._contents.templates.get_template("missing/appendix.html.j2")
            self._displaced["appendix"].append(Markup(template.render(self._context, missing=self.missing, gaps=gaps)))
        self._refuse_unknown_wishes()
        return {
            "results": with_call_outs(tidy(main + Markup().join(self._displaced["main"]))),
            "appendix": with_call_outs(tidy(appendix + Markup().join(self._displaced["appendix"]))),
        }

    def _template(self, part: str) -> Markup:
        """The type's own template of that name, or else its family's, or else the one that all types share."""
        return next((tidy(template.render(self._context)) for template in self._choices(part)), Markup())

    def _macro(self, part: str, name: str, context: dict[str, Any]) -> Any:
        modules = (template.make_module(context) for template in self._choices(part))
        return next(getattr(module, name) for module in modules if hasattr(module, name))

    def _choices(self, part: str) -> list[Any]:
        folders = (f"{self.spec.type}/", *(["models/"] if isinstance(self.spec, ModelSpec) else []), "")
        names = (f"{folder}{part}.html.j2" for folder in folders)
        return list(filter(None, map(self._contents.templates.find, names)))

    def _detail(self, caller: Callable[[], str]) -> Markup:
        if self._in_appendix or self._contents.report.length == "full":
            return Markup(caller())
        self._in_appendix = True
        self._displaced["appendix"].append(Markup(caller()))
        self._in_appendix = False
        return Markup()

    def _claim(self, *path: str, caller: Callable[[], str]) -> Markup:
        claimed = next((each for each in self._unclaimed if each.is_about(path) and not self._in_appendix), None)
        if claimed:
            self._unclaimed.remove(claimed)
        return tidy(self._macro("hypotheses", "claimed", self._sections.context)(claimed, tidy(caller())))

    def _exhibit(self, kind: str, key: str, title: str, main: From, note: str, draw: Callable[..., str]) -> Markup:
        self._made.add(key)
        if not (place := self._wishes.place(key, "never" if self._in_appendix else main, self._contents.report)):
            return Markup()
        document, own = self._sections.document, tidy(escape(title))

        def markup(label: str) -> str:
            return draw(title=document.distinct(kind, own, self._apart, self.heading), note=tidy(note), label=label)

        document.exhibits.add(exhibit := Exhibit(kind, self._file(key), own, place, markup))
        if (place == "appendix") == self._in_appendix:
            return exhibit.token
        self._displaced[place].append(exhibit.token)
        return Markup()

    def _table(
        self, key: str, title: str, stars: bool = False, main: From = "brief", caller: Callable[[], str] = str
    ) -> Markup:
        draw = partial(self._sections.document.table, self._file(key), self._context["tables"][key], stars=stars)
        return self._exhibit("table", key, title, main, caller(), draw)

    def _figure(self, key: str, title: str, alt: str, main: From = "brief", caller: Callable[[], str] = str) -> Markup:
        draw = partial(self._sections.document.figure, self._file(key), alt)
        return self._exhibit("figure", key, title, main, caller(), draw)

    def _file(self, key: str, of: str | None = None) -> str:
        """`of` is another analysis, or "" for the description of the sample."""
        return f"{self._sections.prefixes[self.name if of is None else of or None]}-{key}"

    def _see(self, *exhibits: str, of: str | None = None) -> Markup:
        return see(f"{kind}-{self._file(key, of)}" for kind, key in map(str.split, filter(None, exhibits)))

    def _refuse_unknown_wishes(self) -> None:
        written = self._contents.source.values["analyses"].get(self.name, {})
        possible = {*self._made, *self._context["tables"], *self._context["figures"]}
        for wish, known in (("show", self._made), ("hide", possible)):
            for key in getattr(self.spec, wish) if wish in written else ():
                if key not in known:
                    message = f'This analysis has no table or figure "{key}". {suggest(key, sorted(self._made))}'
                    raise placed(self._contents.source, str(self.name), CovaryError(message, key=(wish,)))

    @cached_property
    def _apart(self) -> Markup:
        return self._template("apart")

    @cached_property
    def _own_heading(self) -> Markup:
        return title_case(self.spec.heading or self._template("heading"))

    @cached_property
    def _context(self) -> dict[str, Any]:
        tables = registry.analysis_type(self.spec.type).tables(self.spec, self.result, self._shown)
        return {
            **self._sections.context,
            "name": self.name,
            "spec": self.spec,
            "result": self.result,
            "found": self.found,
            "shown": self._shown,
            "rows": self.rows,
            "filled": self.missing.counts if self.missing else {},
            "where": self.where,
            "overview": self.name is None,
            "v": lambda name: self._shown.variables[name],
            "tables": {**tables, **(missing.tables(self.missing, self._shown) if self.missing else {})},
            "figures": self._analysis.estimated.drawings,
            "table": self._table,
            "figure": self._figure,
            "table_ref": lambda key, of=None: reference(f"table-{self._file(key, of)}"),
            "figure_ref": lambda key, of=None: reference(f"figure-{self._file(key, of)}"),
            "see": self._see,
            "detail": self._detail,
            "claim": self._claim,
            "caution": self.caution,
            "raised": lambda kind: any(caution.kind == kind for caution in self.cautions),
        }
