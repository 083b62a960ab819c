import json
import shutil
import subprocess

import pytest

from projects import CHECKOUT, Project

EXAMPLES = sorted(path.stem for path in CHECKOUT.glob("config/reports/*.yaml"))


@pytest.fixture
def examples(tmp_path):
    project = Project(tmp_path)
    for folder in ("config", "data"):
        shutil.rmtree(tmp_path / folder)
        shutil.copytree(CHECKOUT / folder, tmp_path / folder)
    return project


def test_every_example_builds_in_every_format(examples):
    examples.build(formats="html,pdf,docx")
    assert list(examples.status()) == EXAMPLES
    for name in EXAMPLES:
        assert {f"{name}.html", f"{name}.pdf", f"{name}.docx"} <= examples.files(name).keys()
        assert json.loads(examples.files(name)["results.json"])["format"] == 1


@pytest.mark.needs_r
def test_r_agrees_with_every_example(examples):
    examples.write("config/config.yaml", "share_data: true")
    examples.build()
    for name in EXAMPLES:
        done = subprocess.run(["Rscript", f"reports/{name}/refit.R"], cwd=examples.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        assert "comparisons agree" in done.stdout
