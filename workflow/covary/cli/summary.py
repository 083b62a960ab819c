"""What a build says when it is over: in the terminal, and on GitHub Actions in the job's summary too."""

import html
import os
import re
import textwrap
from collections.abc import Collection, Iterator
from pathlib import Path

import click

from covary.pipeline.status import INDEX, Entry, Status, for_outsiders, published_files, unacknowledged


def tell_summary(home: Path, status: Status, rebuilt: Collection[str], strict: bool) -> None:
    states = {name: _state(entry, name in rebuilt) for name, entry in status.items()}
    built = {name: status[name] for name, state in states.items() if state == "built"}
    verdicts = [f"A verdict changed in {name}. {each}" for name, entry in built.items() for each in entry["verdicts"]]
    for verdict in verdicts:
        click.secho(printable(verdict), fg="yellow", bold=True)
    # Reports of one dataset have the same to say of how it was read.
    for notice in dict.fromkeys(notice for entry in built.values() for notice in entry["reading"]):
        click.echo(printable(notice))
    for name, state in states.items():
        notes = list(_notes(status[name], name in rebuilt, strict))
        if state == "up to date" and not notes:
            continue
        files = [_shown(home / "reports" / name / file) for file in published_files(home, name).values()]
        paths = "" if state == "failed" else ": " + ", ".join(files[:-1] or files)
        click.echo(f"{click.style(state, fg='red' if state == 'failed' else 'green', bold=True)} {name}{paths}")
        for note in notes:
            click.echo(textwrap.indent(printable(note), "  "))
    counts = [
        f"{n} {state}" for state in ("built", "up to date", "failed") if (n := list(states.values()).count(state))
    ]
    click.echo(f"{', '.join(counts) or 'There are no reports in config/reports'}. The index is {_shown(home / INDEX)}")
    if summary_file := os.environ.get("GITHUB_STEP_SUMMARY"):
        lines = ["## Reports\n", *(f"<p><b>{_cell(verdict)}</b></p>" for verdict in verdicts)]
        lines.append("<table><tr><th>Report<th>State<th>Notes")
        for name, entry in status.items():
            told = "\n".join(_notes(for_outsiders(entry), name in rebuilt, strict))
            lines.append(f"<tr><td>{_cell(name)}<td>{states[name]}<td>{_cell(told)}")
        with Path(summary_file).open("a", encoding="utf-8") as stream:
            stream.write("\n".join([*lines, "</table>\n"]))


def printable(text: str) -> str:
    """A message may quote a data file, which must not steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def _state(entry: Entry, rebuilt: bool) -> str:
    return "failed" if entry["state"] == "failed" else "built" if rebuilt else "up to date"


def _notes(entry: Entry, rebuilt: bool, strict: bool) -> Iterator[str]:
    if entry["state"] == "failed":
        yield entry["message"]
        return
    if rebuilt:
        yield from (f"A conclusion changed. {change}" for change in entry["changed"] if change not in entry["verdicts"])
        yield from entry["notes"]
    if strict:
        for caution in unacknowledged(entry):
            remedy = f'To accept it, add {caution["kind"]} to "acknowledge" in that analysis.'
            yield f"Not acknowledged in {caution['analysis']}: {caution['message']} {remedy}"
    elif rebuilt and (kinds := dict.fromkeys(caution["kind"] for caution in unacknowledged(entry))):
        yield f"The report states cautions: {', '.join(kinds)}."
        if "missing-data" in kinds:
            yield 'Most types can keep incomplete rows, with "missing: impute" or "missing: fiml".'


def _shown(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _cell(text: str) -> str:
    return html.escape(text).replace("\n", "<br>")
