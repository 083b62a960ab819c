"""The steps that compute and render, each named as its rule. A step imports what it needs, and only when it runs."""

import traceback
from collections.abc import Callable, Mapping
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from covary.errors import CovaryError, Location, for_all
from covary.pipeline import box, checksums
from covary.pipeline.job import DatasetJob, ReportJob, wildcard
from covary.writing.names import OVERVIEW_PREFIX, file_prefixes, slugs

if TYPE_CHECKING:
    from covary.analyses.runner import Outcome, Overview
    from covary.analyses.study import Study
    from covary.data.dataset import Dataset
    from covary.render.document import Page
    from covary.render.figures.scene import Scene
    from covary.render.pdf import Pdf
    from covary.writing.material import Material


def clean(job: DatasetJob) -> "Dataset":
    from covary.data.cleaning import clean

    def wanted(exists: Callable[[str], bool]) -> list[str]:
        return list(dict.fromkeys(name for report in job.reports for name in report.variables(exists)))

    conditions = list(dict.fromkeys(where for report in job.reports for where in report.conditions()))
    dataset = clean(job.root, job.plan.source, job.plan.spec, wanted, conditions)
    for file, stamp in job.plan.stamps.items():
        if checksums.file_stamp(job.root / file) != stamp:
            raise CovaryError("This file changed while it was being read. Build again.", Location(file))
    return dataset


def levels(job: ReportJob) -> dict[str, tuple[str, str]]:
    """The parts of a `for_each` report, each with the name of its folder and its level."""

    def taken(slug: str) -> bool:
        folder = f"{job.plan.name.lower()}-{slug}-"
        return any(folder.startswith(f"{rival}-") for rival in job.rivals)

    study = _study(job, None)
    study.check()
    return {wildcard(slug): (f"{job.name}-{slug}", level) for level, slug in slugs(study.levels(), taken).items()}


def correlate(job: ReportJob) -> "tuple[Overview, dict[str, Outcome]]":
    from covary.analyses import runner

    study = _study(job, job.level)
    outcomes = runner.estimate(study, "correlate", job.plan.dataset.spec.aggregate)
    return runner.overview(study), outcomes


def fit(job: ReportJob) -> "dict[str, Outcome]":
    from covary.analyses import runner

    return runner.estimate(_study(job, job.level), "fit", job.plan.dataset.spec.aggregate)


def diagnose(job: ReportJob) -> "dict[str, Outcome]":
    from covary.analyses import runner

    estimated = job.load("fit")
    return runner.diagnose(_study(job, job.level), estimated)


def results(job: ReportJob) -> tuple[dict[str, bytes], list[dict[str, str]]]:
    """The files that every build publishes, by name, and the cautions as the index may show them."""
    from covary.render.environment import blaming_templates
    from covary.writing import refit
    from covary.writing.results import as_json, cautions, results

    material, study = _material(job), _study(job, job.level)
    with blaming_templates(job.root):
        files = {"results.json": as_json(results(material, name_cases=True)), "refit.R": refit.script(material, study)}
        shown = cautions(material, job.plan.dataset.spec.names_cases)
    if job.plan.spec.share_data and material.overview.has_cases:
        files["data.csv"] = refit.shared_data(study)
    return files, shown


def draw(job: ReportJob) -> "dict[str, Scene]":
    from covary.render.figures.paint import lay_out

    overview, outcomes = _outcomes(job)
    prefixed = {prefix: outcomes[name] for name, prefix in file_prefixes(job.plan.analyses).items()}
    return {
        f"{prefix}-{key}": lay_out(drawing)
        for prefix, outcome in (prefixed | {OVERVIEW_PREFIX: overview.descriptives}).items()
        for key, drawing in outcome.findings.drawings.items()
    }


def html(job: ReportJob) -> "tuple[Page, dict[str, bytes]]":
    """The page, and what the PDF carries besides it."""
    from covary.render.environment import blaming_templates
    from covary.writing.declaration import declaration
    from covary.writing.page import page
    from covary.writing.results import as_json, results

    material = _material(job)
    with blaming_templates(job.root):
        shown = results(material, job.plan.dataset.spec.names_cases)
        attachments = {
            "results.json": as_json(shown),
            "analysis.yaml": declaration(job.plan.spec, job.plan.dataset.spec),
        }
        return page(material, job.load("draw"), shown), attachments


def pdf(job: ReportJob) -> "Pdf":
    from covary.render.pdf import pdf

    page, attachments = job.load("html")
    return pdf(page.html, attachments, job.load("draw"))


def docx(job: ReportJob) -> bytes:
    from covary.render.figures.raster import to_png
    from covary.render.word.document import docx

    page, _ = job.load("html")
    return docx(page.html, {name: to_png(scene) for name, scene in job.load("draw").items() if name in page.figures})


STEPS: dict[str, Callable[[Any], object]] = {
    step.__name__: step for step in (clean, levels, correlate, fit, diagnose, results, draw, html, pdf, docx)
}


def perform(step: str, job: DatasetJob | ReportJob) -> None:
    """Whatever goes wrong becomes the step's output, so that other reports go on and the index can tell of it."""
    try:
        value = STEPS[step](job)
    except CovaryError as error:
        value = error
    except MemoryError:
        value = CovaryError(f'The step "{step}" ran out of memory. Build with fewer --cores, or on a larger machine.')
    except OSError as error:
        value = CovaryError(f'The step "{step}" met this: {error.strerror or error}. Put that right and build again.')
    except Exception as error:
        value = _unforeseen(step, job, error)
    box.save(job.file(step), value)
    if step == "clean":
        from covary.data import buffers

        del value
        buffers.release()


def _unforeseen(step: str, job: DatasetJob | ReportJob, error: Exception) -> CovaryError:
    log = job.file(step).with_suffix(".log")
    log.parent.mkdir(parents=True, exist_ok=True)
    log.write_text("".join(traceback.format_exception(error)), encoding="utf-8")
    return CovaryError(
        f'The step "{step}" failed in a way that Covary did not foresee ({type(error).__name__}: {error!s:.200}). '
        f"Build again with --force. If it recurs, report it with {log.relative_to(job.home).as_posix()}.",
        Location(job.plan.source.file),
    )


def _study(job: ReportJob, level: str | None) -> "Study":
    from covary.analyses.study import Study

    return Study(job.load("clean"), job.plan.source, job.plan.spec, job.plan.analyses, level)


def _outcomes(job: ReportJob) -> "tuple[Overview, dict[str, Outcome]]":
    (overview, correlated), diagnosed = for_all(("correlate", "diagnose"), job.load).values()
    return overview, correlated | diagnosed


def _material(job: ReportJob) -> "Material":
    from covary.render.environment import templates
    from covary.writing.material import Material

    plan, (overview, outcomes) = job.plan, _outcomes(job)
    provenance = {
        "data": _without_folders(plan.dataset.checksums),
        "specs": dict(plan.specs),
        "templates": dict(plan.templates),
        "seed": plan.spec.seed,
        "versions": checksums.versions(),
    }
    environment = templates(job.root, plan.templates_key)
    return Material(
        environment, plan.source, plan.spec, plan.dataset.spec, plan.analyses, job.level, overview, outcomes, provenance
    )


def _without_folders(files: Mapping[str, str]) -> dict[str, str]:
    """A data file may lie anywhere, and a folder outside data/ is nobody else's business."""
    shown: dict[str, str] = {}
    for file, checksum in files.items():
        path = PurePath(file)
        name = path.as_posix() if path.parts[:1] == ("data",) and ".." not in path.parts else path.name
        shown[f"{name} (file {len(shown) + 1})" if name in shown else name] = checksum
    return shown
