"""The report as one HTML page, from which the PDF and the Word file are made."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from markupsafe import Markup

from covary.apa.words import curled
from covary.errors import CovaryError, suggest
from covary.findings import method, missing
from covary.findings.plan import checks
from covary.report import markdown
from covary.report.contents import Contents
from covary.report.document import Document, Page
from covary.report.exhibits import reference
from covary.report.names import OVERVIEW_PREFIX, file_prefixes
from covary.report.quotations import quote
from covary.report.results import results
from covary.report.section import Section, Sections
from covary.spec.report import MAX_RUNNING_HEAD

_JOINT = re.compile(
    r",?( (across|after|among|as|at|before|between|by|during|for|from|in|of|on|the|to|with)\b)+|[;:]", re.I
)


def page(
    contents: Contents,
) -> Page:
    report, templates, overview = contents.report, contents.templates, contents.overview
    document = Document(contents)
    sections = Sections(contents, document, contents.dataset.names_cases)

    quotable = cache(lambda: results(contents, contents.dataset.names_cases))

    def authored(key: str, section: Section | None = None) -> Markup:
        if not (text := getattr(section.spec if section else report, key)):
            return Markup()
        try:
            blocks = markdown.blocks(text, 3 if section else 2, lambda path: _quoted(path, contents, quotable()))
        except CovaryError as error:
            raise contents.source.place(error, *(("analyses", str(section.name)) if section else ()), key) from None
        return document.keep(blocks)

    context = dict(
        sections.context,
        hypotheses=contents.plan.hypotheses,
        measures=method.measures(overview.variables.values(), report.length == "full"),
        kept=missing.kept(contents.analyses.values()),
        losses=method.losses(contents.analyses),
        nested=method.are_nested(contents.analyses),
        uses_statsmodels=method.uses_statsmodels(contents.analyses),
        checks=checks(sections.analyses),
        title=contents.title,
        running_head=curled(report.running_head or running_head(contents.title)).upper(),
        authors=[] if report.masked else report.authors,
        affiliation=[] if report.masked else report.affiliation,
        overview=sections.overview,
        flow=overview.flow,
        variables=list(overview.variables.values()),
        descriptives=sections.overview.result.variables,
        grouping=overview.grouping,
        level=contents.level,
        provenance=contents.provenance,
        markdown=authored,
        stylesheet=lambda name: document.keep(templates.text_of(name).replace("</", "<\\/")),
    )
    main = templates.get_template("report.html.j2").render(context, is_supplement=False)
    if report.appendix != "separate":
        return document.finish(main, None)
    return document.finish(main, templates.get_template("supplement.html.j2").render(context, is_supplement=True))


def running_head(title: str) -> str:
    """As many of the title's phrases as fit."""
    if len(title) <= MAX_RUNNING_HEAD:
        return title
    main = title.partition(": ")[0]
    if len(main) <= MAX_RUNNING_HEAD:
        return main
    end = max((joint.start() for joint in _JOINT.finditer(title) if joint.start() <= MAX_RUNNING_HEAD), default=0)
    return (
        title[:end]
        if end > MAX_RUNNING_HEAD // 4
        else title[: MAX_RUNNING_HEAD + 1].rsplit(" ", 1)[0][:MAX_RUNNING_HEAD]
    )


def _quoted(path: str, contents: Contents, values: Mapping[str, Any]) -> Markup:
    if called := markdown.EXHIBIT.fullmatch(path):
        prefixes = {OVERVIEW_PREFIX: OVERVIEW_PREFIX} | file_prefixes(contents.specs)
        if called[2] not in prefixes:
            raise CovaryError(f'There is no analysis "{called[2]}". {suggest(called[2], prefixes)}')
        return reference(f"{called[1]}-{prefixes[called[2]]}-{called[3]}")
    parts = {key: values[key] for key in ("dataset", "descriptives", "analyses", "hypotheses")}
    level = {} if contents.level is None else {"level": contents.level}
    return quote(path, values["analyses"] | parts | level, contents.style)
