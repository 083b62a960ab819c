"""The R script that refits a report's models, and the cleaned data that it reads."""

import io
import re
from collections.abc import Iterable

import numpy as np

from covary.analyses.study import Study
from covary.writing.material import Material

# R's reserved words, and the names that the script itself gives to things.
_RESERVED = re.compile(r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA|NA_\w*|d|in_\d+")


def column_names(names: Iterable[str]) -> dict[str, str]:
    """A name for each variable that R and spreadsheets take as it is."""
    safe: dict[str, str] = {}
    for name in names:
        candidate = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")[:40]
        if not candidate[:1].isalpha() or _RESERVED.fullmatch(candidate):
            candidate = f"v_{candidate}"
        while candidate in safe.values():
            candidate += "_2"
        safe[name] = candidate
    return safe


def _only_names(study: Study) -> set[str]:
    """Variables such as clusters, whose values the script does not need."""
    return {name for spec in study.analyses.values() for name in spec.identifying()} - set(study.described)


def script(material: Material, study: Study) -> bytes:
    overview, columns = material.overview, column_names(study.used)
    shared = {"columns": columns, "has_cases": overview.has_cases, "apa": material.style, "settings": material.report}
    analyses, unnamed = [], _only_names(study)
    for name, spec in material.specs.items():
        outcome = material.outcomes[name]
        template = material.templates.find(f"{spec.type}/refit.R.j2")
        variables = {**overview.variables, **outcome.variables}
        context = {"spec": spec, "result": outcome.findings.result, "v": variables.__getitem__}
        code = template.render(shared | context) if template else ""
        lines = (line.rstrip() for line in code.splitlines() if line.strip())
        named = [variable for variable in outcome.variables.values() if variable.name not in unnamed]
        analyses.append({"name": name, "variables": named, "code": "\n".join(lines)})
    sample = study.dataset.sample
    moments = {}
    if not overview.has_cases:
        rows = np.array([sample.columns[name] for name in study.used])
        moments = {"n": len(sample), "means": rows.mean(axis=1).round(12), "covariances": np.cov(rows).ravel()}
    named = [sample.variables[name] for name in study.used if name not in unnamed]
    context = {"analyses": analyses, "variables": named, "moments": moments}
    return material.templates.get_template("refit.R.j2").render(shared | context).encode() + b"\n"


def shared_data(study: Study) -> bytes:
    """Only the variables that were used. Levels are numbered from 1, and `in_2` marks the second analysis's rows."""
    import pyarrow
    import pyarrow.csv

    from covary.data.buffers import from_numbers

    sample, table, unnamed = study.dataset.sample, {}, _only_names(study)
    for name, column in column_names(study.used).items():
        numbered = sample.as_categorical(name) if name in unnamed else sample
        table[column] = numbered.columns[name] + numbered.variables[name].categorical
    for number, spec in enumerate(study.analyses.values(), 1):
        table[f"in_{number}"] = study.analysed_rows(spec).astype(np.float64)
    text = io.BytesIO()
    kept = ((name, values[study.rows]) for name, values in table.items())
    arrays = {name: from_numbers(values, ~np.isnan(values)) for name, values in kept}
    pyarrow.csv.write_csv(pyarrow.table(arrays), text)
    return text.getvalue()
