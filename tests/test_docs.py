"""The manual's specs and commands work as they are printed, its links lead somewhere, and it names every key."""

import re
import shlex
import shutil

import pytest

from covary.analyses import registry
from covary.analyses.declared import declared_analyses
from covary.spec import dataset
from covary.spec.report import AnalysisSpec, ReportSpec
from covary.spec.source import read_source
from covary.spec.validation import validate
from projects import CHECKOUT, Project

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/**/*.md")), *sorted(CHECKOUT.glob("config/**/*.md"))]
NAMED = re.compile(r"(?:#|/\*|\{#) ((?:config|templates)/\S+)")  # a block whose first line says where to save it


def _text(page):
    return (CHECKOUT / page).read_text(encoding="utf-8")


def _blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", _text(page), re.M | re.S)


def _follow(project, page):
    for language, text in _blocks(page):
        if named := NAMED.match(text):
            project.write(named[1], text)
        elif language == "sh":
            for program, *arguments in map(shlex.split, text.splitlines()):
                if program == "cd":
                    project.root /= arguments[0]
                elif program == "cp":
                    shutil.copy(*(project.root / name for name in arguments))
                else:
                    assert program == "covary"
                    project.covary(*arguments)


def test_the_tutorial_goes_through(tmp_path):
    project = Project(tmp_path)
    _follow(project, "docs/tutorial.md")
    assert {"reply.pdf", "reply.docx"} <= project.files("reply").keys()


def test_the_readme_shows_the_report_that_its_commands_build(tmp_path):
    project = Project(tmp_path)
    _follow(project, "README.md")
    assert project.read("config/reports/duncan.yaml").endswith(project.read("demo/config/reports/duncan.yaml"))
    assert (tmp_path / "demo/reports/duncan/duncan.pdf").exists()


def test_the_guides_work_in_a_new_project(tmp_path):
    project = Project(tmp_path)
    project.covary("init", "demo")
    project.root /= "demo"
    project.write("config/config.yaml", "formats: html")
    for page in ("config/README.md", "docs/customizing.md", "docs/reproducing.md"):
        _follow(project, page)
    project.covary("build", "--strict", "accepted")
    assert "analyses were preregistered" in project.read("reports/accepted/accepted.html")


def test_each_quotation_prints_what_the_guide_says(build):
    rows = re.findall(r"^\| `(\{\{.*?\}\})` \| (.*?) \|$", _text("docs/customizing.md"), re.M)
    main = {"type": "regression", "outcome": "prestige", "predictors": ["education", "income"]}
    built = build(
        CHECKOUT / "data/duncan.csv", {"main": main}, discussion="\n\n".join(f"Here: {row[0]}!" for row in rows)
    )
    assert len(rows) > 5
    assert re.findall(r"Here: (.*?)!", built.text) == [printed.replace("*", "") for _, printed in rows]


@pytest.mark.parametrize(
    "page", [*(f"docs/analyses/{kind}.md" for kind in registry.STAGES), "config/datasets/README.md"]
)
def test_the_reference_pages_show_valid_specs(page, tmp_path):
    specs = [text for language, text in _blocks(page) if language == "yaml"]
    assert specs
    for text in specs:
        (tmp_path / "spec.yaml").write_text(text, encoding="utf-8")
        source = read_source(tmp_path, "spec.yaml")
        if "analyses" in source.values:
            assert declared_analyses(source, source.values["analyses"])
        else:
            assert validate(dataset.DatasetSpec, source.values)


def test_every_key_is_documented():
    models = [("config/README.md", model) for model in (ReportSpec, AnalysisSpec)]
    parts = (dataset.DatasetSpec, dataset.VariableSpec, dataset.ExclusionSpec, dataset.JoinSpec, dataset.MatrixSpec)
    models += [("config/datasets/README.md", model) for model in parts]
    models += [(f"docs/analyses/{kind}.md", registry.spec_model(kind)) for kind in registry.STAGES]
    absent = [
        (page, key)
        for page, model in models
        for key in model.model_fields
        if not re.search(rf"`{key}[`:]|^ *{key}:", _text(page), re.M)
        and not (page.startswith("docs") and key in AnalysisSpec.model_fields)
    ]
    assert absent == []


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", _text(page)):
            target = page.parent / file if file else page
            headings = re.findall(r"^#+ (.*)", _text(target), re.M) if anchor and target.exists() else []
            anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
            if not target.exists() or (anchor and anchor not in anchors):
                broken.append((page.name, file, anchor))
    assert broken == []
