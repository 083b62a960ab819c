"""The sandbox in which all templates run, Covary's own and a project's."""

import inspect
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment
from pydantic import BaseModel

from covary import __version__, nouns, shipped
from covary.apa import naming, numbers, style, words
from covary.errors import CovaryError, Location
from covary.findings.verdicts import Direction
from covary.report import r_literals
from covary.report.quotations import bounds_evidence, test_evidence
from covary.report.tidy import cited_first, closed_with, opened_with, run_together, tidy


class Templates(SandboxedEnvironment):
    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # Pydantic's and NumPy's own methods can read and write files.
        if isinstance(obj, BaseModel) and hasattr(BaseModel, attr):
            return False
        if type(obj).__module__ == "numpy" and attr not in ("size", "shape", "any", "all", "min", "max"):
            return False
        return super().is_safe_attribute(obj, attr, value)

    def find(self, name: str) -> jinja2.Template | None:
        try:
            return self.get_template(name)
        except jinja2.TemplateNotFound:
            return None

    def text_of(self, name: str) -> str:
        """A file that is not a template, such as CSS. It is empty if there is none."""
        assert self.loader
        try:
            return self.loader.get_source(self, name)[0]
        except jinja2.TemplateNotFound:
            return ""


@cache
def templates(project: Path, version: str = "") -> Templates:
    """`version` changes with the project's templates, so that a warm process sees a file that was added."""
    builtin = jinja2.FileSystemLoader(shipped.TEMPLATES)
    own = jinja2.FileSystemLoader(project / "templates", encoding="utf-8-sig")
    environment = Templates(
        loader=jinja2.ChoiceLoader([own, builtin, jinja2.PrefixLoader({"covary": builtin})]),
        autoescape=lambda name: not str(name).endswith(".R.j2"),
        undefined=jinja2.StrictUndefined,
        auto_reload=False,
        bytecode_cache=jinja2.FileSystemBytecodeCache(pattern=f"covary-{__version__}-%s.cache"),
        extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
    )
    for module in (numbers, words, nouns, naming, r_literals):
        for name, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__ and not name.startswith("_"):
                environment.filters[name] = function
    environment.filters.update(run_together=run_together, opened_with=opened_with, closed_with=closed_with)
    environment.filters.update(cited_first=cited_first, test_evidence=test_evidence, bounds_evidence=bounds_evidence)
    environment.filters["direction"] = Direction.of  # for the signed facts of a caution
    environment.filters["each"] = lambda items, macro, *more: [tidy(macro(item, *more)) for item in items]
    environment.filters["v"] = jinja2.pass_context(lambda context, name: context["v"](name))
    environment.filters["case"] = jinja2.pass_context(lambda context, case: context["case"](case))
    environment.filters["column"] = jinja2.pass_context(lambda context, name: context["columns"][name])
    environment.globals.update(
        correlation_symbols=style.CORRELATION_SYMBOLS,
        equals=style.equals,
        symbol=style.symbol,
        decimals_for=numbers.decimals_for,
        decimals_by=numbers.decimals_by,
        spread_decimals=numbers.spread_decimals,
    )
    return environment


@contextmanager
def blaming_templates(project: Path) -> Iterator[None]:
    """Turns a fault in one of the project's own templates into a message with its file and line."""
    try:
        yield
    except CovaryError:
        raise
    except Exception as error:
        folder = project / "templates"
        frames = [f for f in traceback.extract_tb(error.__traceback__) if Path(f.filename).is_relative_to(folder)]
        if not frames:
            raise
        at = Location(Path(frames[-1].filename).relative_to(project).as_posix(), frames[-1].lineno)
        cause = str(error).rstrip(".")
        if isinstance(error, RecursionError):
            cause = 'it uses itself. To extend the built-in template, put "covary/" before its name'
        raise CovaryError(f"This template failed: {cause}. Correct it, or remove the file.", at) from None
