"""One analysis as the templates see it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from markupsafe import Markup

from covary.analyses import registry
from covary.analyses.runner import Outcome
from covary.analyses.unit import Caution, Presentation
from covary.apa.words import title_case
from covary.render.document import Document
from covary.render.tidy import as_text, tidy
from covary.spec.report import AnalysisSpec
from covary.writing.identifiers import without_ids
from covary.writing.material import Material
from covary.writing.names import OVERVIEW_PREFIX, file_prefixes


@dataclass(frozen=True)
class Desk:
    """What the sections of one document share."""

    material: Material
    document: Document
    name_cases: bool

    @cached_property
    def sections(self) -> list["Section"]:
        material, prefixes = self.material, file_prefixes(self.material.specs)
        return [Section(self, n, prefixes[n], spec, material.outcomes[n]) for n, spec in material.specs.items()]

    @cached_property
    def overview(self) -> "Section":
        outcome = self.material.overview.descriptives
        return Section(self, None, OVERVIEW_PREFIX, outcome.spec, outcome)

    @cached_property
    def context(self) -> dict[str, Any]:
        material = self.material
        return {
            **self.document.helpers(),
            "v": lambda name: material.overview.variables[name],
            "cases": material.cases,
            "case": lambda case: case.shown(self.name_cases),
            "has_cases": material.overview.has_cases,
            "name_cases": self.name_cases,
            "apa": material.style,
            "settings": material.report,
            "dataset": material.dataset,
            "analyses": self.sections,
        }


class Section:
    def __init__(self, desk: Desk, name: str | None, prefix: str, spec: AnalysisSpec, outcome: Outcome) -> None:
        self.name, self.prefix, self.spec = name, prefix, spec
        self.result, self.rows = outcome.findings.result, outcome.rows
        self._desk, self._outcome, self._templates = desk, outcome, desk.material.templates
        self._stated: set[str] = set()

    @property
    def anchor(self) -> str:
        return f"results-{self.prefix}" if self.name else "descriptives"

    @cached_property
    def heading(self) -> Markup:
        """Two analyses of one kind, such as a model and its variant, are told apart by their names."""
        earlier = self._desk.sections[: self._desk.sections.index(self)] if self.name else []
        taken = [section._own_heading for section in (*earlier, self._desk.overview) if section is not self]
        if self._own_heading not in taken:
            return self._own_heading
        return self._own_heading + ": " + title_case(self._spoken_name)

    @cached_property
    def has_appendix(self) -> bool:
        """Found by rendering it aside, since what it holds may depend on the results."""
        if not self._templates.find(f"{self.spec.type}/appendix.html.j2"):
            return False
        return bool(as_text(self._render_aside(f"{self.spec.type}/appendix.html.j2")))

    def render(self, part: str) -> Markup:
        """The type's own template of that name, or else the one that all types share."""
        return tidy(self._templates.select_template(self._choices(part)).render(self._context))

    def caution(self, kind: str) -> Markup:
        self._stated.add(kind)
        return Markup(" ").join(self.word(caution) for caution in self.cautions if caution.kind == kind)

    def unstated_cautions(self) -> Markup:
        kinds = dict.fromkeys(caution.kind for caution in self.cautions if caution.kind not in self._stated)
        return Markup(" ").join(map(self.caution, kinds))

    @property
    def cautions(self) -> list[Caution]:
        return list(self._outcome.findings.cautions)

    def word(self, caution: Caution, afresh: bool = False) -> Markup:
        """With `afresh`, it is worded in full even if the document has said it before."""
        context = self._context | ({"once": lambda key: True} if afresh else {})
        macro = caution.kind.replace("-", "_")
        modules = (t.make_module(context) for name in self._choices("cautions") if (t := self._templates.find(name)))
        return tidy(next(getattr(module, macro) for module in modules if hasattr(module, macro))(**caution.facts))

    @property
    def _spoken_name(self) -> str:
        return str(self.name).replace("-", " ").replace("_", " ")

    def _choices(self, part: str) -> list[str]:
        return [f"{self.spec.type}/{part}.html.j2", f"{part}.html.j2"]

    def _render_aside(self, template: str) -> str:
        """Renders without numbering, citing or using up anything."""
        inert: Mapping[str, Any] = dict.fromkeys(
            ("table", "figure", "once", "cite", "cite_narrative", "caution"), lambda *_, **__: "something"
        )
        return self._templates.get_template(template).render(self._context | dict(inert))

    @cached_property
    def _own_heading(self) -> Markup:
        return title_case(self.spec.heading or self.render("heading"))

    @cached_property
    def _context(self) -> dict[str, Any]:
        desk, material = self._desk, self._desk.material
        variables = {**material.overview.variables, **self._outcome.variables}
        presentation = Presentation(material.style, variables, material.cases, desk.name_cases)
        tables = registry.unit(self.spec.type).tables(self.spec, self.result, presentation)
        return {
            **desk.context,
            **desk.document.floats(self.prefix, tables, lambda: self.spec.heading or self._spoken_name),
            "name": self.name,
            "spec": self.spec,
            "result": self.result,
            "rows": self.rows,
            "where": self._outcome.where and without_ids(self._outcome.where, material.dataset),
            "overview": self.name is None,
            "v": lambda name: variables[name],
            "tables": tables,
            "figures": self._outcome.findings.drawings,
            "caution": self.caution,
            "raised": lambda kind: any(caution.kind == kind for caution in self.cautions),
        }
