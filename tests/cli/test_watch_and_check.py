import threading

from projects import REPORT, pupils

SPEC = "config/reports/scores.yaml"


def test_watch_rebuilds_on_each_save_and_survives_a_broken_spec(project):
    watch = project.start("watch", "--formats", "html")
    deadline = threading.Timer(60, watch.kill)
    deadline.start()

    def said_until(expected):
        lines = []
        for line in watch.stdout:
            lines.append(line)
            if line.startswith("Watching") and expected():
                return "".join(lines)
        raise AssertionError("".join(lines))

    try:
        said_until(lambda: project.status()["scores"]["state"] == "built")
        project.write(SPEC, "title: [")
        assert "not valid YAML" in said_until(lambda: project.status()["scores"]["state"] == "failed")
        project.write(SPEC, REPORT.replace("Predicting", "Explaining"))
        said_until(lambda: project.results()["title"] == "Explaining Scores")
        project.write("data/pupils.csv", pupils(rows=70))
        said_until(lambda: project.results()["dataset"]["rows"] == 70)
        project.write("templates/where.html.j2", "")
        project.write("templates/provenance.html.j2", "<p>Our own words.</p>")
        said_until(lambda: "Our own words." in project.read("reports/scores/scores.html"))
    finally:
        deadline.cancel()
        watch.kill()
        watch.communicate()


def test_check_lists_every_problem_at_once_and_writes_nothing(project):
    assert "no problems" in project.covary("check")
    project.write(SPEC, REPORT.replace("[score, hours]", "[score, hors]").replace("sleep", "slep"))
    project.write("config/reports/typo.yaml", REPORT.replace("title", "titel").replace("outcome", "outcom"))
    project.write("config/reports/quoting.yaml", REPORT + "discussion: It was {{ main.fit.r3 }}.\n")
    project.write("config/datasets/unused.yaml", "file: data/absent.csv\n")
    output = project.covary("check", exits=1)
    for place in ("scores.yaml, line 6", "scores.yaml, line 10", "typo.yaml, line 1", "typo.yaml, line 9"):
        assert place + ":" in output
    assert "quoting.yaml, line 11" in output
    assert "absent.csv" in output
    assert project.covary("check", "--cores", "1", exits=1) == project.covary("check", "--cores", "3", exits=1)
    assert sorted(path.name for path in project.root.iterdir()) == ["config", "data"]
