"""The content of results.json."""

import json
from typing import Any

from covary import RESULTS_FORMAT
from covary.analyses.plain import plain
from covary.data.table import Case
from covary.render.document import Document
from covary.render.tidy import as_text
from covary.writing.material import Material
from covary.writing.section import Desk


def results(material: Material, name_cases: bool) -> dict[str, Any]:
    """Without `name_cases`, a case is its position, in the numbers and in the cautions alike."""

    def name(case: Case) -> str:
        return str(case) if name_cases else str(case.position)

    flow, overview = material.overview.flow, material.overview.descriptives
    return {
        "format": RESULTS_FORMAT,
        "title": material.title,
        "settings": {"alpha": material.style.alpha, "confidence": material.style.confidence},
        "dataset": {"rows_read": flow.rows_read, "rows_excluded": flow.rows_excluded, "rows": overview.rows.used},
        "descriptives": plain(overview.findings.result.variables, name),
        "analyses": {
            key: {"type": spec.type, **plain(material.outcomes[key].findings.result, name)}
            for key, spec in material.specs.items()
        },
        "cautions": cautions(material, name_cases),
        "provenance": dict(material.provenance),
    }


def cautions(material: Material, name_cases: bool) -> list[dict[str, str]]:
    desk = Desk(material, Document(material.templates, material.style, material.report.paper), name_cases)
    return [
        {"analysis": str(section.name), "kind": caution.kind, "message": as_text(section.word(caution, afresh=True))}
        for section in desk.sections
        for caution in section.cautions
    ]


def as_json(values: Any) -> bytes:
    return json.dumps(values, ensure_ascii=False, indent=1, allow_nan=False).encode() + b"\n"
