import pytest

from covary.errors import CovaryError
from covary.pipeline.project import Project
from covary.spec.source import read_source
from projects import REPORT

SPEC = "config/reports/scores.yaml"
BOMB = "a: &a [x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 8)}]\n" for old, new in zip("abcdefghi", "bcdefghij", strict=True)
)


def test_scalars_stay_as_they_were_typed(project):
    project.write(SPEC, "a: [no, 007, 1.10, 1e-3]\n")
    assert read_source(project.root, SPEC).values == {"a": ["no", "007", "1.10", "1e-3"]}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_spec_saved_on_windows_reads_the_same(project, encoding):
    expected = read_source(project.root, SPEC)
    (project.root / SPEC).write_bytes(REPORT.replace("\n", "\r\n").encode(encoding))
    assert read_source(project.root, SPEC) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (REPORT + "title: Again\n", 'line 11: The key "title" is already set on line 1'),
        (REPORT + "alpha: .95\n", 'line 11: ".95" is not a level that can be meant here'),
        (REPORT + "confidence: 95\n", "Write a proportion, such as .95"),
        (REPORT.replace("Predicting Scores", "Étude #2 of scores"), "line 1: YAML drops what follows a #"),
        (REPORT + "    alpha: .01\n", "put it beside the title"),
        (REPORT + "    covariates: [school]\n", 'List these under "control"'),
        (REPORT.replace("type: regression", "type: anova"), "with a categorical predictor"),
        (REPORT.replace("  overview:\n", "").replace("    ", "  ", 2), "Give each analysis a name"),
        (REPORT + "papr: a4\n", 'line 11: "papr" is not a key that belongs here. Did you mean "paper"?'),
        (REPORT.replace("Predicting Scores", "Scores: A Study"), "Put quotes around"),
        (REPORT.replace("type: regression", "type: regresion"), 'line 8: "regresion" is not a type of analysis'),
        (REPORT.replace("dataset: pupils", "dataset: pupil"), 'line 2: There is no dataset "pupil"'),
        (REPORT + "  a: {like: b}\n  b: {like: a}\n", "a is like b is like a"),
        (REPORT + "  a: {like: man}\n", 'Did you mean "main"?'),
        (REPORT + "seed: !!python/object/apply:os.getpid []\n", "no YAML tags"),
        (BOMB, "counting what aliases repeat"),
        ("#" * 2_000_000, "at most 1,000,000 bytes"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_mistake_is_named_with_its_line(project, text, message):
    project.write(SPEC, text)
    error = Project(project.root).broken["scores"]
    assert isinstance(error, CovaryError)
    assert message in str(error)
    assert str(error).startswith(SPEC)


def test_a_report_overrides_the_shared_settings(project):
    project.write("config/config.yaml", "alpha: .01\npaper: A4\n")
    project.write(SPEC, REPORT + "alpha: 10%\n")
    spec = Project(project.root).reports["scores"].spec
    assert (spec.alpha, spec.confidence_level, spec.paper) == (0.1, 0.9, "a4")


def test_like_inherits_what_it_does_not_set_but_not_the_authors_words(project):
    project.write(
        SPEC,
        REPORT
        + "    after: Ours.\n  b: {like: main, where: hours > 0}\n  c: {like: b, outcome: sleep, predictors: hours}\n",
    )
    last = Project(project.root).reports["scores"].analyses["c"]
    assert (last.type, last.where, last.outcome, last.after) == ("regression", "hours > 0", "sleep", None)
