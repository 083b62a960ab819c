import pandas as pd
import pyreadstat
import pytest
import yaml

from covary.drafting import draft
from covary.errors import CovaryError

ROWS = range(24)


def drafted(path):
    texts = draft(path, f"data/{path.name}")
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


def test_a_run_of_like_items_is_offered_as_a_scale(tmp_path, build):
    items = {f"q{n}": [1.0 + (i + i // 7 * n) % 5 for i in ROWS] for n in range(1, 5)}
    pyreadstat.write_sav(
        pd.DataFrame({**items, "cond": [1.0, 2] * 12, "bdi": range(10, 34)}),
        path := tmp_path / "d.sav",
        column_labels={"cond": "Experimental condition", "bdi": "Beck score", "q1": "Perceived Stress Scale (R)"},
        variable_value_labels={name: dict(enumerate("abcde", 1)) for name in items},
    )
    texts, dataset, _ = drafted(path)
    labels = [dataset["variables"][name]["label"] for name in ("cond", "bdi", "q1")]
    assert labels == ["experimental condition", "Beck score", "Perceived Stress Scale (R)"]
    assert "reverse: [q1]" in texts["config/datasets/d.yaml"]
    assert dataset["variables"]["q1"]["type"] == "numeric"
    text = texts["config/datasets/d.yaml"].replace("  # q_scale", "  q_scale").replace("  #   ", "    ")
    analyses = {"main": {"type": "descriptives", "variables": ["q_scale"]}}
    assert build(path, analyses, yaml.load(text, yaml.BaseLoader)).results["descriptives"]["q_scale"]["n"] == 24


def test_a_table_of_countries_is_offered_its_id_and_missing_code(tmp_path):
    columns = {"Country Name": [f"Land {i}" for i in ROWS], "gdp": ["..", *(i * i for i in ROWS[1:])]}
    pd.DataFrame(columns).to_csv(path := tmp_path / "d.csv", index=False)
    texts, dataset, _ = drafted(path)
    assert "# id: Country Name" in texts["config/datasets/d.yaml"]
    assert dataset["variables"]["gdp"]["missing"] == [".."]
