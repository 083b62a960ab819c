"""Writes the drafted specs, in block style and with comments that say what to do next."""

import json
import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace

from covary.apa.words import title_case
from covary.data.catalogue import default_label
from covary.data.labels import mid_sentence, serves_as_name
from covary.data.spelling import folded
from covary.drafting.columns import Column, Survey
from covary.drafting.runs import Run, runs_in
from covary.spec.source import NULLS

_MAX_DESCRIBED = 30
_MAX_CORRELATED = 8
_LONGEST_NAME = 30


def slug(text: str, joiner: str) -> str:
    """The first few words, without accents."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.lower()) if not unicodedata.combining(c))
    return joiner.join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", plain))[:5])[:60]


def _scalar(text: str) -> str:
    if re.fullmatch(r"(\w|-(?=\d))([\w ./()-]*[\w.)])?", text) and text not in NULLS:
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in quoted)


def _comment(text: str, indent: int = 0) -> list[str]:
    margin = " " * indent + "# "
    printable = "".join(c if c.isprintable() else " " for c in text)
    return textwrap.wrap(printable, 110, initial_indent=margin, subsequent_indent=margin)


def _listed(key: str, items: Iterable[str], indent: int) -> list[str]:
    return [f"{' ' * indent}{key}:", *(f"{' ' * indent}  - {_scalar(item)}" for item in items)]


def _names(survey: Survey) -> dict[str, Column]:
    """A heading that is awkward to type gets a short name, which no other column has."""
    taken, named = {folded(column.heading) for column in survey.columns}, {}
    for column in survey.usable:
        name = column.heading
        if not re.fullmatch(r"[^\W\d][\w.]*", name) or len(name) > _LONGEST_NAME:
            item = re.search(r"\[(.+)\]$", name)  # the row of a grid question
            stem = slug(item[1] if item else name, "_")
            name = stem = stem if stem[:1].isalpha() else f"v{stem}"
            count = 1
            while folded(name) in taken:
                name = f"{stem}_{(count := count + 1)}"
            taken.add(folded(name))
        named[name] = column
    for run in list(runs_in(named)):
        named |= {name: replace(named[name], levels=()) for name in run.items}  # items are amounts, even if labelled
    return named


def _variable(name: str, column: Column) -> Iterator[str]:
    yield f"  {_scalar(name)}:"
    if name != column.heading:
        yield f"    column: {_scalar(column.heading)}"
    label = column.label or default_label(column.heading)
    yield f"    label: {_scalar(mid_sentence(label if serves_as_name(label) else default_label(name)))}"
    if column.label and not serves_as_name(column.label):
        yield from _comment(f"In the file: {column.label:.300}", 4)
    if column.missing:
        yield from _comment("Check these: they look like codes for no answer.", 4)
        yield from _listed("missing", column.missing, 4)
    if column.needs_type and not column.levels:
        yield "    type: numeric  # or categorical, if its labelled codes are not a rating"
    elif column.needs_type:
        yield from _comment("Every code has a label. Write numeric instead if the codes are a rating.", 4)
        yield "    type: categorical"
    if column.levels:
        yield from _comment(f"Levels: {'; '.join(column.levels)}. The first is the reference.", 4)


def _scale(run: Run) -> Iterator[str]:
    yield ""
    yield from _comment("If these items form a scale, remove the # from the lines below, and check the range.", 2)
    yield f"  # {_scalar(f'{run.stem}_scale')}:"
    yield f"  #   items: [{run.items[0]}..{run.items[-1]}]"
    yield f"  #   item_range: [{run.low}, {run.high}]"
    yield f"  #   reverse: [{', '.join(run.reverse)}]  # those worded the other way, unless the file has reversed them"


def _identity(survey: Survey) -> Iterator[str]:
    if survey.id:
        yield f"id: {_scalar(survey.id)}"
    elif survey.possible_id:
        yield f"# id: {_scalar(survey.possible_id)}  # it differs in every row, so it can name the cases"
        yield "# aggregate: true  # if the rows are groups, such as countries"


def dataset_text(survey: Survey, stored_as: str, encoding: str | None) -> str:
    named = _names(survey)
    lines = [
        *_comment(f"Drafted from {survey.rows:,} rows. Check it, then reword the labels as a sentence would use them."),
        f"file: {_scalar(stored_as)}",
        *([f"encoding: {_scalar(encoding)}"] if encoding else []),
        "cases: cases  # the plural noun for a row, such as students",
        *_identity(survey),
        "# description: A sentence or two about the sample, for the Method section.",
        "",
        "# A variable also takes unit, description, range, missing, recode, levels and reference.",
        '# Add a new one with "formula: log(income)", or a scale with "items: [q1..q5]".',
        "variables:",
        *(line for name, column in named.items() for line in _variable(name, column)),
        *(line for run in runs_in(named) for line in _scale(run)),
        "",
        "# exclude:",
        "#   - when: age < 18",
        "#     reason: were under 18",
    ]
    if left_out := [column for column in survey.columns if column.left_out and column.heading != survey.id]:
        lines += ["", "# Left out of the draft. A report can still use any column by its name."]
        lines += [line for column in left_out for line in _comment(f'"{column.heading}" {column.left_out}.')]
    if survey.unexamined:
        lines += _comment(f"The last {survey.unexamined:,} columns were not examined.")
    return "\n".join([*lines, ""])


def report_text(survey: Survey, dataset: str, subject: str) -> str:
    """It only describes, since which variable is an outcome is for the researcher to say."""
    named = _names(survey)
    numeric = [name for name, column in named.items() if not column.levels]
    correlated = numeric[:_MAX_CORRELATED] if len(numeric) > 1 and survey.rows > 3 else []
    described = [name for name in named if name not in correlated][:_MAX_DESCRIBED]
    lines = [f"title: {_scalar(str(title_case(f'a first look at {subject}')))}"]
    lines += [f"dataset: {_scalar(dataset)}", "analyses:"]
    if described:
        lines += ["  sample:", "    type: descriptives", *_listed("variables", described, 4)]
    if correlated:
        lines += ["  correlations:", "    type: correlation", *_listed("variables", correlated, 4)]
    if numeric and len(named) > 1:
        predictors = _listed("predictors", [name for name in named if name != numeric[0]][:2], 4)
        model = ["  model:", "    type: regression", f"    outcome: {_scalar(numeric[0])}", *predictors]
        lines += ["", "# To fit a model, choose its variables and remove the # from these lines."]
        lines += [f"#{line}" for line in model]
    return "\n".join([*lines, ""])
