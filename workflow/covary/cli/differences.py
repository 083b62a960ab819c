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
    """Whether a conclusion changed."""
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
