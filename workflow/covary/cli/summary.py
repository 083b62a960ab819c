"""What a build says when it is over: in the terminal, and on GitHub Actions in the job's summary too."""

import html
import os
import re
import textwrap
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import click

from covary.pipeline.index import INDEX, published_files
from covary.pipeline.status import Status, unacknowledged

MAX_CHANGES = 5


def tell_summary(home: Path, status: Status, rebuilt: Collection[str], strict: bool) -> None:
    notes = {name: list(_notes(entry, name in rebuilt, strict)) for name, entry in status.items()}
    states = {name: _state(entry, name in rebuilt) for name, entry in status.items()}
    for name, state in states.items():
        if state == "up to date" and not notes[name]:
            continue
        files = [_shown(home / "reports" / name / file) for file in published_files(home, name)]
        paths = "" if state == "failed" else ": " + ", ".join(files[:-1] or files)
        click.echo(f"{click.style(state, fg='red' if state == 'failed' else 'green', bold=True)} {name}{paths}")
        for note in notes[name]:
            click.echo(textwrap.indent(printable(note), "  "))
    counts = [
        f"{n} {state}" for state in ("built", "up to date", "failed") if (n := list(states.values()).count(state))
    ]
    click.echo(f"{', '.join(counts) or 'There are no reports in config/reports'}. The index is {_shown(home / INDEX)}")
    if summary_file := os.environ.get("GITHUB_STEP_SUMMARY"):
        rows = (f"<tr><td>{_cell(name)}<td>{states[name]}<td>{'<br>'.join(map(_cell, notes[name]))}" for name in status)
        with Path(summary_file).open("a", encoding="utf-8") as stream:
            stream.write("\n".join(["## Reports\n", "<table><tr><th>Report<th>State<th>Notes", *rows, "</table>\n"]))


def _state(entry: Mapping[str, Any], rebuilt: bool) -> str:
    return "failed" if entry["state"] == "failed" else "built" if rebuilt else "up to date"


def _notes(entry: Mapping[str, Any], rebuilt: bool, strict: bool) -> Iterator[str]:
    if entry["state"] == "failed":
        yield entry["message"]
        return
    if rebuilt:
        yield from (f"A conclusion changed. {change}" for change in entry["changed"][:MAX_CHANGES])
        if len(entry["changed"]) > MAX_CHANGES:
            yield f"The index lists {len(entry['changed']) - MAX_CHANGES} more."
        yield from entry["notes"]
    if strict:
        for caution in unacknowledged(entry):
            remedy = f'To accept it, add {caution["kind"]} to "acknowledge" in that analysis.'
            yield f"Not acknowledged in {caution['analysis']}: {caution['message']} {remedy}"
    elif rebuilt and (kinds := dict.fromkeys(caution["kind"] for caution in unacknowledged(entry))):
        yield f"The report states cautions: {', '.join(kinds)}."


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def printable(text: str) -> str:
    """A message may quote a data file, which must not steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def _cell(text: str) -> str:
    return html.escape(text).replace("\n", "<br>")
