"""The base of every spec model, and the kinds of value that specs share.

Every YAML scalar reaches a model as the text that was typed, so `007`, `no` and `1.10` stay what they are where a
name or a level is wanted. Pydantic converts the text where a number or a flag is wanted.
"""

from typing import Annotated, Any, TypeAlias

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, WithJsonSchema


class Model(BaseModel):
    """A field's docstring becomes its description in the JSON Schema, which editors show."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True, use_attribute_docstrings=True
    )


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Text: TypeAlias = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1),
    WithJsonSchema({"type": ["string", "number", "boolean"]}),
]
# A list of one may be written without its brackets.
Texts: TypeAlias = Annotated[list[Text], BeforeValidator(_listed, json_schema_input_type=list[Text] | Text)]
Probability: TypeAlias = Annotated[float, Field(gt=0, lt=1)]
