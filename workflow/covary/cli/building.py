"""Runs the workflow in this process, with Snakemake's log out of sight."""

import contextlib
import copy
import gc
import io
import json
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from covary import shipped
from covary.cli.progress import Progress
from covary.pipeline.workers import PAGE_STEPS, workers

if TYPE_CHECKING:
    from covary.pipeline.build import Build

INTERRUPTED = 130


@dataclass(frozen=True)
class Request:
    root: Path
    home: Path
    reports: Sequence[str]
    formats: Sequence[str]
    cores: int
    flags: Sequence[str] = ()
    forwarded: Sequence[str] = ()  # the user's own flags for Snakemake, whose log is then shown


def warm_up(cores: int, formats: Sequence[str]) -> None:
    workers().start(*["numbers", "pages"][: 1 if cores == 1 or (formats and not set(formats) & set(PAGE_STEPS)) else 2])


def build_and_tell(request: Request, strict: bool = False) -> bool:
    from covary.cli.summary import tell_summary
    from covary.pipeline.status import succeeded

    progress = Progress()
    build, rebuilt = run_workflow(request, progress)
    if not progress.indexed and request.forwarded:
        return not strict or succeeded(build.status(), strict)  # Snakemake only looked, or found nothing to do
    tell_summary(build.home, status := build.status(), rebuilt, strict)
    return succeeded(status, strict)


def run_workflow(request: Request, progress: Progress) -> "tuple[Build, set[str]]":
    """The build, and the reports that it published."""
    gc.disable()  # imports make many objects and no garbage
    from covary.pipeline.build import Build
    from covary.pipeline.entry import offering
    from covary.pipeline.lock import hold_lock
    from covary.pipeline.project import Project

    with contextlib.ExitStack() as stack:
        stack.callback(hold_lock(request.home).release)
        project = Project(request.root)
        build = Build(project, request.home, project.select(request.reports), request.formats, progress.step)
        build.prepare()
        before, log = build.publications(), io.StringIO()
        if not request.forwarded:
            stack.enter_context(contextlib.redirect_stderr(log))
            stack.enter_context(_stopping_at_once(progress))
        stack.callback(progress.clear)
        with offering(build), contextlib.chdir(request.home):
            finished = _snakemake(request, build)
    if build.halt:
        raise build.halt
    if not finished:
        raise click.ClickException("\n".join(["The workflow stopped early.", *log.getvalue().splitlines()[-15:]]))
    return build, {name for name, _ in build.publications() - before}


def _snakemake(request: Request, build: "Build") -> bool:
    from snakemake import cli

    from covary.pipeline.entry import as_config

    # With one job more than there are workers, a worker finds its next step waiting.
    workers().limit, jobs = request.cores, request.cores + (not request.forwarded)
    parser, parsed = _parsed("--cores", str(jobs), *request.flags, *_with_shipped_profiles(request.forwarded))
    gc.enable()
    if not request.forwarded:
        # Snakemake imports pandas wherever it is installed, in case a rule's params hold a data frame. None here do.
        # This comes after parsing, which loads the plugins, since those may need it.
        sys.modules.setdefault("pandas", None)  # type: ignore[arg-type]
    arguments = copy.copy(parsed)
    arguments.config = [*(parsed.config or []), *(f"{k}={json.dumps(v)}" for k, v in as_config(build).items())]
    if arguments.executor in (None, "local"):
        arguments.max_jobs_per_timespan = None  # the limiter adds a second to every run
    return bool(cli.args_to_api(arguments, parser))


@cache  # parsing is a good part of the time from a save to a new report
def _parsed(*flags: str) -> Any:
    from snakemake import cli

    from covary.spec.source import read_source

    # Given as flags, the profile spares Snakemake a second parse.
    profile = read_source(shipped.PROFILES, "default/config.yaml").values
    defaults = [f"--{name}" if value == "true" else f"--{name}={value}" for name, value in profile.items()]
    parsed = cli.parse_args(["--snakefile", str(shipped.SNAKEFILE), "--workflow-profile", "none", *defaults, *flags])
    gc.freeze()  # once only, or `watch` would keep the garbage of every build
    return parsed


def _with_shipped_profiles(flags: Sequence[str]) -> list[str]:
    after = zip(["", *flags], flags, strict=False)
    return [
        str(shipped.PROFILES / flag) if (before, flag) == ("--profile", "slurm") else flag for before, flag in after
    ]


@contextlib.contextmanager
def _stopping_at_once(progress: Progress) -> Iterator[None]:
    """Snakemake would wait for the running steps. Any moment is safe to stop at, since even a kill is."""

    def stop(number: int, frame: object) -> None:
        workers().stop()
        progress.clear()
        progress.say("Stopped. The last good reports are whole, and the next build goes on from here.")
        os._exit(INTERRUPTED)

    previous = signal.signal(signal.SIGINT, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
