"""Which rows each analysis gets, and what the report says of them."""

import re
import subprocess

import numpy as np
import pytest

from covary.errors import CovaryError

RANDOM = np.random.default_rng(5)
DATA = {name: RANDOM.normal(size=40).round(3) for name in "xyz"} | {"g": ["a", "b", "c", "d"] * 10, "unused": range(40)}
DATA["z"][:4] = np.nan
ON_X = {"type": "regression", "outcome": "y", "predictors": ["x"]}
ON_Z = ON_X | {"predictors": ["z"]}


def _sizes(built):
    return [analysis["n"] for analysis in built.results["analyses"].values()]


def test_each_analysis_loses_only_its_own_blanks_unless_the_sample_is_common(build):
    built = build(DATA, {"a": ON_X, "b": ON_Z})
    assert _sizes(built) == [40, 36]
    [caution] = (caution for caution in built.results["cautions"] if caution["kind"] == "missing-data")
    assert caution["analysis"] == "b"
    assert "four cases (10%) left out for missing values on z" in caution["message"]
    told, advice = caution["message"].split(" To keep them, ")
    assert "may have differed" in told and "may have differed" not in built.text
    assert advice == "set “missing: impute.”"
    assert advice not in built.text
    assert "own variables, which left out up to four (10%) with missing data on z." in built.text
    common = build(DATA, {"a": ON_X, "b": ON_Z}, sample="common")
    assert _sizes(common) == [36, 36]
    assert "used the 36 cases with complete data; the other four (10%) had missing data on z." in common.text


def test_where_and_reference_change_one_analysis_alone(build):
    main = ON_X | {"predictors": ["g"]}
    built = build(DATA, {"main": main, "other": {"like": "main", "where": 'g != "a"', "reference": {"g": "D"}}})
    first, second = (list(analysis["coefficients"]) for analysis in built.results["analyses"].values())
    assert (first[1:], second[1:]) == (["g[b]", "g[c]", "g[d]"], ["g[b]", "g[c]"])
    assert _sizes(built) == [40, 30]
    assert "missing-data" not in str(built.results["cautions"])


def test_a_condition_that_keeps_nothing_is_named(build):
    with pytest.raises(CovaryError, match='"x > 99" is true for 0 cases'):
        build(DATA, {"main": ON_X | {"where": "x > 99"}})


@pytest.mark.needs_r
def test_the_r_script_agrees_under_awkward_names_and_notices_other_data(build):
    awkward = 'a "b" \\ `c` é😀'
    data = {
        "if": DATA["y"],
        awkward: DATA["x"],
        "g": [level + '"); stop("run' for level in DATA["g"]],
        "unused": range(40),
    }
    main = {"type": "regression", "outcome": "if", "predictors": [awkward, "g"]}
    built = build(data, {'main"\nstop()': main, "some": main | {"where": "unused > 5"}})
    assert "comparisons agree" in built.refit()
    shared = built.folder / "data.csv"
    assert "unused" not in shared.read_text()
    shared.write_text("\n".join(shared.read_text().splitlines()[:-1]))
    done = subprocess.run(["Rscript", built.folder / "refit.R"], capture_output=True, text=True)
    assert done.returncode and "DIFFERS" in done.stdout + done.stderr


def test_variants_of_a_model_get_headings_and_titles_of_their_own(build):
    page = build(DATA, {"main": ON_X, "high-x": {"like": "main", "where": "x > -1"}}).html
    for pattern in (r'<section id="results-[^>]*><h2>(.*?)</h2>', r'<p class="caption">(.*?)</p>'):
        found = re.findall(pattern, page)
        assert len(found) == len(set(found)) > 1
    assert "limited to the cases in which x was above −1 (" in page


@pytest.mark.needs_r
def test_ids_in_conditions_and_the_names_of_clusters_reach_no_reader(build):
    data = DATA | {"code": [f"SECRET{n}" for n in range(40)], "family": [f"PRIVATE{n // 2}" for n in range(40)]}
    dataset = {"id": "code", "exclude": [{"when": 'code in ["SECRET1", "SECRET2"]'}]}
    built = build(data, {"main": ON_X | {"where": 'x > -9 and code != "SECRET7"', "cluster": "family"}}, dataset)
    assert _sizes(built) == [37]
    assert "comparisons agree" in built.refit()
    outgoing = built.text + (built.folder / "refit.R").read_text() + (built.folder / "data.csv").read_text()
    assert not re.search("SECRET|PRIVATE", outgoing)


def test_only_a_full_report_recites_units_and_categories(build):
    variables = {"g": {"label": "ward", "description": "the place of care"}, "x": {"unit": "years"}}
    for length in ("standard", "full"):
        text = build(DATA, {"main": ON_X | {"predictors": ["g", "x"]}}, {"variables": variables}, length=length).text
        assert "Ward was the place of care." in text
        assert ("Ward had four categories: a, b, c, and d." in text) == (length == "full")
        assert ("X was expressed in years." in text) == (length == "full")


def test_the_method_tells_of_random_assignment(build):
    variables = {"g": {"label": "dose", "assigned": True}}
    text = build(DATA, {"main": ON_X | {"predictors": ["g"]}}, {"cases": "rats", "variables": variables}).text
    assert "Rats were randomly assigned to one of four dose conditions: a, b, c, or d." in text


def test_rows_in_clusters_are_not_said_to_have_been_assigned_one_by_one(build):
    data = {"cage": [i // 4 for i in range(48)], "diet": ["ab"[i // 4 % 2] for i in range(48)]}
    data["y"] = [i * 7 % 11 + i // 4 for i in range(48)]
    dataset = {"cases": "weighings", "variables": {"diet": {"assigned": True}}}
    for keys in ({"type": "regression", "cluster": "cage"}, {"type": "multilevel", "group": "cage"}):
        text = build(data, {"main": {"outcome": "y", "predictors": ["diet"], **keys}}, dataset).text
        assert "Diet was assigned at random." in text
        assert "were randomly assigned" not in text


def test_an_act_in_ing_is_the_event_and_time_is_not_said_twice(build):
    data = {"y": ["yes" if i * 7 % 11 + i / 6 > 10 else "no" for i in range(60)], "x": [i / 10 for i in range(60)]}
    variables = {"y": {"label": "volunteering"}, "x": {"label": "time since graduation", "unit": "years"}}
    text = build(
        data, {"main": {"type": "logistic", "outcome": "y", "predictors": ["x"]}}, {"variables": variables}
    ).text
    assert "odds of volunteering" in text
    assert "each additional year since graduation" in text


def test_an_assigned_variable_that_is_described_gets_one_sentence(build):
    data = {"y": [1, 3, 2, 5, 4, 7, 6, 9], "arm": ["calm", "loud"] * 4}
    rules = {"arm": {"assigned": True, "description": "the music that was played"}}
    text = build(
        data, {"main": {"type": "regression", "outcome": "y", "predictors": ["arm"]}}, {"variables": rules}
    ).text
    assert "Arm, which was assigned at random, was the music that was played." in text
    assert text.count("the music that was played") == 1
