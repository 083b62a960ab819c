"""JSON Schemas of the spec files, with which editors complete and check the YAML."""

import json
from typing import Any

from covary.analyses import registry
from covary.spec.dataset import DatasetSpec
from covary.spec.report import ReportSpec, Settings

DIALECT = "https://json-schema.org/draft/2020-12/schema"


def schema_files() -> dict[str, str]:
    """By their paths in a project."""
    schemas = {"config": Settings.model_json_schema(), "dataset": DatasetSpec.model_json_schema(), "report": _report()}
    return {
        f"config/schemas/{name}.json": json.dumps({"$schema": DIALECT} | schema, ensure_ascii=False, indent=1) + "\n"
        for name, schema in schemas.items()
    }


def _report() -> dict[str, Any]:
    report = ReportSpec.model_json_schema()
    definitions, by_type = report.setdefault("$defs", {}), []
    for kind in registry.STAGES:
        schema = registry.spec_model(kind).model_json_schema()
        definitions |= schema.pop("$defs", {})
        # An analysis that is like another may inherit what it requires.
        schema |= {"if": {"not": {"required": ["like"]}}, "then": {"required": schema.pop("required")}}
        by_type.append({"if": {"properties": {"type": {"const": kind}}, "required": ["type"]}, "then": schema})
    report["properties"]["analyses"]["additionalProperties"] = {
        "type": "object",
        "properties": {"type": {"enum": list(registry.STAGES)}},
        "anyOf": [{"required": ["type"]}, {"required": ["like"]}],
        "allOf": by_type,
    }
    return report
