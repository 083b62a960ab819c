"""The `covary` command. Each subcommand imports its work only when it runs, so that --help is instant."""

import multiprocessing
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from covary import __version__
from covary.errors import CovaryError, suggest
lazy from covary.cli.building import Request, build_and_tell
lazy from covary.cli.checking import check_and_tell
lazy from covary.cli.differences import tell_differences
lazy from covary.cli.starting import start_project
lazy from covary.cli.verifying import verify_and_tell
lazy from covary.cli.watching import watch_project

FORMATS = ("html", "pdf", "docx", "json")


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            stream.reconfigure(errors="replace")  # type: ignore[union-attr]
        try:
            return super().invoke(ctx)
        except CovaryError as error:
            raise click.UsageError(str(error)) from None
        except OSError as error:
            where = f" ({error.filename})" if error.filename else ""
            raise click.ClickException(f"{error.strerror or error}{where}. Put that right and run it again.") from None
        finally:
            for worker in multiprocessing.active_children():  # they hold nothing that is worth waiting for
                worker.kill()


class _Forwarding(click.Command):
    """Keeps what follows -- for Snakemake."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        split = args.index("--") if "--" in args else len(args)
        ctx.meta["snakemake"] = args[split + 1 :]
        return super().parse_args(ctx, args[:split])


def _project(ctx: click.Context, param: click.Parameter, folder: Path) -> Path:
    folder = folder.resolve()
    for candidate in (folder, *(folder.parents if folder == Path.cwd().resolve() else ())):
        if (candidate / "config" / "reports").is_dir():
            return candidate
    raise click.UsageError(
        f"{folder} is not a Covary project: it has no config/reports folder. "
        'Name the project with -C, or start one with "covary init DIR".'
    )


def _formats(ctx: click.Context, param: click.Parameter, typed: str | None) -> list[str]:
    formats = [part.strip().lower() for part in (typed or "").split(",") if part.strip()]
    for name in formats:
        if name not in FORMATS:
            raise click.BadParameter(f'"{name}" is not a format. {suggest(name, FORMATS)}')
    return formats


def _available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


Decorator = Callable[[Callable[..., None]], Callable[..., None]]
in_project: Decorator = click.option(
    "-C", "--directory", "root", default=".", callback=_project, metavar="DIR", help="The project's folder.",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)  # fmt: skip
with_formats: Decorator = click.option(
    "--formats", callback=_formats, metavar="LIST", help="Any of html, pdf, docx and json. The default is html,pdf."
)
on_cores: Decorator = click.option(
    "--cores", type=click.IntRange(min=1), default=_available_cores, metavar="N", help="The default is all of them."
)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="covary")
def main() -> None:
    """Turns declared data and analyses into APA 7 reports."""


@main.command(cls=_Forwarding)
@click.argument("reports", nargs=-1)
@in_project
@with_formats
@on_cores
@click.option("--force", is_flag=True, help="Rebuild even what is up to date.")
@click.option("--strict", is_flag=True, help="Fail on a caution that the spec does not acknowledge.")
@click.pass_context
def build(
    ctx: click.Context, reports: tuple[str, ...], root: Path, formats: list[str], cores: int, force: bool, strict: bool
) -> None:
    """Rebuild the reports that are out of date.

    Anything after -- goes to Snakemake, as in: covary build -- --dry-run
    """
    request = Request(root, root, reports, formats, cores, force, ctx.meta["snakemake"])
    ctx.exit(0 if build_and_tell(request, strict) else 1)


@main.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--data", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="Draft the specs from this file."
)
@click.option("--encoding", metavar="NAME", help="Of that file, if it is not Unicode: windows-1252, say.")
@click.option("--outcome", metavar="COLUMN", help="Of that file: the one that the first report explains.")
def init(folder: Path, data: Path | None, encoding: str | None, outcome: str | None) -> None:
    """Write a project that builds as it is."""
    if not data and (encoding or outcome):
        raise click.UsageError("--encoding and --outcome are about a data file. Name it with --data.")
    start_project(folder, data, encoding, outcome)


@main.command()
@in_project
@on_cores
def check(root: Path, cores: int) -> None:
    """List every problem of every spec and dataset, without building."""
    sys.exit(0 if check_and_tell(root, cores) else 1)


@main.command()
@click.argument("reports", nargs=-1)
@in_project
@with_formats
@on_cores
def watch(reports: tuple[str, ...], root: Path, formats: list[str], cores: int) -> None:
    """Rebuild on each save, until Ctrl-C."""
    watch_project(Request(root, root, reports, formats, cores))


@main.command()
@click.argument("reports", nargs=-1)
@in_project
@on_cores
def verify(reports: tuple[str, ...], root: Path, cores: int) -> None:
    """Rebuild from nothing, and say whether the published reports are reproduced."""
    sys.exit(0 if verify_and_tell(root, reports, cores) else 1)


@main.command()
@click.argument("old", type=click.Path(exists=True, path_type=Path))
@click.argument("new", type=click.Path(exists=True, path_type=Path))
@click.option("--all", "everything", is_flag=True, help="List the estimates that moved only a little, too.")
def diff(old: Path, new: Path, everything: bool) -> None:
    """Say what changed between two results.json files.

    The exit status is 1 if a conclusion changed.
    """
    sys.exit(1 if tell_differences(old, new, everything) else 0)
