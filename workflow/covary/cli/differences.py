"""`covary diff`"""

from pathlib import Path

import click

from covary.comparing.changes import changes_between, read_results
from covary.comparing.equality import first_difference

HEADINGS = {
    "conclusion": "Conclusions",
    "analysis": "Analyses",
    "sample": "Samples",
    "estimate": "Estimates",
    "caution": "Cautions",
}


def tell_differences(old_path: Path, new_path: Path) -> bool:
    """Whether a conclusion changed. Two folders of reports are compared report by report."""
    old, new = ({file.parent.name for file in path.glob("*/results.json")} for path in (old_path, new_path))
    if not (old and new):
        return _tell_of_one(old_path, new_path)
    changed = False
    for name in sorted(old | new):
        click.echo(click.style(f"== {name}", bold=True))
        if name in old & new:
            changed |= _tell_of_one(old_path / name, new_path / name)
        else:
            click.echo(f"This report was {'added' if name in new else 'removed'}.")
    return changed


def _tell_of_one(old_path: Path, new_path: Path) -> bool:
    old, new = (read_results(path / "results.json" if path.is_dir() else path) for path in (old_path, new_path))
    changes = changes_between(old, new)
    for kind, heading in HEADINGS.items():
        if texts := [change.text for change in changes if change.kind == kind]:
            click.echo("\n  ".join([click.style(heading, bold=True), *texts]))
    if any(change.is_conclusion for change in changes):
        return True
    if changes:
        click.echo("No conclusion changed.")
    elif difference := first_difference(old, new):
        click.echo(f"No conclusion changed, nor any main estimate as it is printed. A detail did: {difference}.")
    else:
        click.echo("Nothing changed: the results are the same.")
    return False
