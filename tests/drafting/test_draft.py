import re

import pandas as pd
import pyreadstat
import pytest
import yaml

from covary.drafting import draft
from covary.errors import CovaryError

ROWS = range(24)


def drafted(path, outcome=None):
    texts = draft(path, f"data/{path.name}", outcome=outcome)
    dataset, report = (yaml.load(text, yaml.BaseLoader) for text in texts.values())
    return texts, dataset, report


def test_a_messy_file_gives_a_report_that_builds(tmp_path, build):
    columns = {
        "Participant ID": [f"P{i}" for i in ROWS],
        "FirstName": ["Ann", "Bob"] * 12,
        "contact": ["a@example.org", "b@example.org"] * 12,
        "host": ["192.0.2.1", "192.0.2.2"] * 12,
        'Sleep: "hours" # a night?': [-99, *(5 + i % 4 for i in ROWS[1:])],
        "null": [i * i % 7 for i in ROWS],
        "housing": ["own", "rent", "NA"] * 8,
        "guess": ["about 3", *ROWS[1:]],
        "comment": [f"text {i}" for i in ROWS],
        "wave": [1] * 24,
    }
    pd.DataFrame(columns).to_csv(path := tmp_path / "My Survey (2).csv", index=False)
    texts, dataset, report = drafted(path)
    assert list(texts) == ["config/datasets/my-survey-2.yaml", "config/reports/my-survey-2.yaml"]
    assert dataset["id"] == "Participant ID"
    assert not any(private in text for text in texts.values() for private in ("Ann", "example.org", "192.0"))
    described = build(path, report["analyses"], dataset).results["descriptives"]
    assert {name: summary["missing"] for name, summary in described.items()} == {
        "sleep_hours_a_night": 1,
        "null": 0,
        "housing": 8,
    }


def test_labelled_codes_are_settled(tmp_path, build):
    labels = {"load": {1: "Low", 2: "Medium", 3: "High", 8: "Refused"}}
    pyreadstat.write_sav(
        pd.DataFrame({"load": [1.0, 2, 3, 8] * 6}), path := tmp_path / "d.sav", variable_value_labels=labels
    )
    _, dataset, report = drafted(path)
    counts = build(path, report["analyses"], dataset).results["descriptives"]["load"]["counts"]
    assert counts == {"Low": 6, "Medium": 6, "High": 6}


def test_personal_columns_are_told_from_measures_that_share_their_words(tmp_path):
    personal = {
        "name2": ["Ann", "Bo"],
        "phone_home": [5550101, 5550102],
        "teacher": ["Ms. Li", "Mr Oz"],
        "latitude": [1.5, 2.5],
    }
    pd.DataFrame({**personal, "hours on phone": [2, 3], "name_recall": [7, 9]}).to_csv(
        path := tmp_path / "d.csv", index=False
    )
    assert list(drafted(path)[1]["variables"]) == ["hours_on_phone", "name_recall"]


def test_a_file_with_nothing_to_describe_says_why(tmp_path):
    (path := tmp_path / "d.csv").write_text("email,wave\na@example.org,1\nb@example.org,1\n")
    with pytest.raises(CovaryError, match=r'"email" looks personal\. "wave" does not vary'):
        draft(path, "data/d.csv")


def test_a_run_of_like_items_becomes_a_scale(tmp_path, build):
    items = {f"q{n}": [1.0 + min(4, i % 5 + (i % (n + 2) == 0)) for i in ROWS] for n in range(1, 5)}
    items["q1"] = [6 - answer for answer in items["q1"]]
    pyreadstat.write_sav(
        pd.DataFrame({**items, "cond": [1.0, 2] * 12, "bdi": range(10, 34)}),
        path := tmp_path / "d.sav",
        column_labels={"cond": "Experimental condition", "bdi": "Beck score", "q1": "Perceived Stress Scale (R)"},
        variable_value_labels={name: dict(enumerate("abcde", 1)) for name in items},
    )
    _, dataset, report = drafted(path)
    labels = [dataset["variables"][name]["label"] for name in ("cond", "bdi", "q1")]
    assert labels == ["experimental condition", "Beck score", "Perceived Stress Scale (R)"]
    assert dataset["variables"]["q_scale"]["reverse"] == ["q1"]
    assert report["analyses"]["correlations"]["variables"] == ["q_scale", "cond", "bdi"]
    assert build(path, report["analyses"], dataset).results["descriptives"]["q_scale"]["n"] == 24


def test_a_wide_survey_is_drafted_around_its_outcome(tmp_path, build):
    answers = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
    rows = range(60)
    columns = {
        "school": [100 + i % 6 for i in rows],
        "ZIP code": [10001 + i % 9 for i in rows],
        "visit": [f"2024-03-0{1 + i % 2}" for i in rows],
        **{
            f"I feel [{w}]": [answers[min(4, i % 5 + (i % len(w) == 0))] for i in rows]
            for w in ("calm", "fit", "glad ")
        },
        "trust": [answers[i * i % 7 % 5] for i in rows],
        "bike": ["Bike" if i % 3 else None for i in rows],
        "grade": [i * i % 23 for i in rows],
    }
    pd.DataFrame(columns).to_csv(path := tmp_path / "d.csv", index=False)
    _, dataset, report = drafted(path, outcome="Grade")
    assert report["analyses"]["model"]["predictors"] == ["i_feel_scale", "trust", "bike"]
    described = build(path, report["analyses"], dataset).results["descriptives"]
    assert list(described["trust"]["counts"]) == ["Strongly disagree", "Disagree", "Neutral", "Strongly agree"]
    assert described["bike"]["counts"] == {"no": 20, "yes": 40}
    assert set(described) == {"grade", "i_feel_scale", "trust", "bike"}
    with pytest.raises(CovaryError, match='Did you mean "grade"'):
        drafted(path, outcome="grad")


@pytest.mark.parametrize(
    ("content", "key"),
    [
        ("52,56.0\n45,59.9\n44,51.7\n40,50\n", "header: none"),
        ("firm,x\nAsh,1\nOak,7\nElm,2\nTotal,4\n", "skip_rows: [5]"),
        ("x;y\n1,200;1\n3,400;5\n2,100;2\n4,900;4\n", 'decimal: ","'),
        ("gene,x\n" + "AA,1\nAa,4\naa,2\n" * 2, "spellings: apart"),
    ],
)
def test_a_question_about_the_file_is_answered_for_its_owner_to_check(tmp_path, build, content, key):
    (path := tmp_path / "d.csv").write_text(content)
    texts, dataset, report = drafted(path)
    assert re.search(rf"# Check.*\n *{re.escape(key)}", texts["config/datasets/d.yaml"])
    assert build(path, report["analyses"], dataset).results["descriptives"]


def test_a_table_of_countries_is_offered_its_id_and_missing_code(tmp_path):
    columns = {"Country Name": [f"Land {i}" for i in ROWS], "gdp": ["..", *(i * i for i in ROWS[1:])]}
    pd.DataFrame(columns).to_csv(path := tmp_path / "d.csv", index=False)
    texts, dataset, _ = drafted(path)
    assert "# id: Country Name" in texts["config/datasets/d.yaml"]
    assert dataset["variables"]["gdp"]["missing"] == [".."]


def test_occasions_are_offered_as_such_and_not_as_a_scale(tmp_path, build):
    columns = {f"loss{k}": [i % 6 + (i % (k + 1) == 0) for i in ROWS] for k in (1, 2, 3)}
    columns |= {f"esteem_{k}": [12 + i * k % 7 for i in ROWS] for k in (1, 2, 3)}
    pd.DataFrame(columns).to_csv(path := tmp_path / "d.csv", index=False)
    texts, dataset, _ = drafted(path)
    assert "loss_scale" not in dataset["variables"]
    offered = re.search(r"# long:\n(#  .*\n)+", texts["config/datasets/d.yaml"])[0]
    model = {"type": "multilevel", "outcome": "esteem", "group": "case", "predictors": ["occasion", "loss"]}
    built = build(path, {"main": model}, dataset | yaml.safe_load(re.sub("(?m)^# ", "", offered)))
    assert built.results["analyses"]["main"]["n"] == 72
    assert "72 observations in this model came from 24 cases" in built.text


def test_a_scale_speaks_for_its_items_and_tells_what_gaps_cost(tmp_path, build):
    items = {f"q{n}": [1.0 + min(4, i % 5 + (i % (n + 2) == 0)) for i in ROWS] for n in range(1, 6)}
    items["q2"][:2] = None, None
    pyreadstat.write_sav(
        pd.DataFrame({**items, "age": range(20, 44)}),
        path := tmp_path / "d.sav",
        column_labels={"q1": "I feel calm."},
        variable_value_labels={name: dict(enumerate("abcde", 1)) for name in items},
    )
    texts, dataset, _ = drafted(path)
    assert list(dataset["variables"]) == ["q_scale", "age"]
    assert re.search(r"# min_items: 4 .* 2 with no score\n *# q1: I feel calm", texts["config/datasets/d.yaml"])
    texts, dataset, report = drafted(path, outcome="q3")
    assert build(path, report["analyses"], dataset).results["analyses"]["model"]["n"] == 24
