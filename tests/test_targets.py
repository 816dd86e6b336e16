"""A target that is declared in one place reaches every stage. It is the manual's own example."""

import os
import re
import subprocess

import pandas as pd
import pytest
from pytest import approx
from support import REPOSITORY, SITEGEN, Project, read_csv, words

RESULTS = """\
date,home,away,home_score,away_score
2024-04-05,Otters,Herons,20,10
2024-04-12,Seals,Terns,7,21
2024-04-19,Herons,Seals,15,15
2099-04-05,Terns,Otters,,
"""
# The second row of `near` has its teams the other way round.
FORECASTS = """\
date,home,away,model,home_prob,home_points,away_points
2024-04-05,Otters,Herons,near,0.5,21,10
2024-04-12,Terns,Seals,near,0.5,20,5
2024-04-19,Herons,Seals,near,0.5,17,15
2099-04-05,Terns,Otters,near,0.5,33,11
2024-04-05,Otters,Herons,far,0.9,29,10
2024-04-12,Seals,Terns,far,0.1,15,21
2024-04-19,Herons,Seals,far,0.5,7,15
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A project that a copy of sitegen with the new target has recorded, archived and built."""
    copy = tmp_path_factory.mktemp("copy")
    for folder in "sitegen", "templates":
        (REPOSITORY / folder).copy(copy / folder)
    manual = (REPOSITORY / "docs/architecture.md").read_text(encoding="utf-8")
    targets = copy / "sitegen/targets"
    (targets / "home_points.py").write_text(re.search(r"(?s)```python\n(.*?)```", manual)[1])
    with (targets / "__init__.py").open("a") as file:
        file.write(
            "from sitegen.targets.home_points import HOME_POINTS\nTARGETS += [HOME_POINTS]\n"
        )

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(copy)}
        subprocess.run([*SITEGEN, *arguments], cwd=project.folder, env=environment, check=True)

    project = Project(copy / "project").settings('[models.both]\naverage_of = ["near", "far"]')
    project.write("data/results.csv", RESULTS).write("data/forecasts.csv", FORECASTS)
    run("record")
    run("archive", "--season", "2024")
    # From here on, the forecasts can come only from the archive and the record.
    (project.folder / "data/forecasts.csv").unlink()
    run("archive", "--verify")
    run("build")
    return project


def test_it_is_read_turned_round_averaged_scored_and_exported(site):
    metrics = pd.read_csv(site.site / "data/metrics.csv").query("scope == 'all'").set_index("model")
    assert metrics["n_home_points"].tolist() == [3, 3, 3]
    # The errors are 1, -2 and 2; 9, 8 and -8; and so 5, 3 and -3.
    assert metrics["home_points_rmse"].to_dict() == approx(
        {"near": 3**0.5, "far": (209 / 3) ** 0.5, "both": (43 / 3) ** 0.5}
    )
    assert metrics["naive_home_points_rmse"].tolist() == approx([(86 / 3) ** 0.5] * 3)
    pairs = pd.read_csv(site.site / "data/comparisons.csv")
    pair = pairs.query("metric == 'home_points_squared_error' and model == 'far'").iloc[0]
    assert (pair["rival"], pair["difference"]) == ("near", approx(200 / 3))


def test_it_is_ranked_apart_from_the_winner(site):
    def order(page):
        board = re.search(r"(?s)<tbody>.*?</tbody>", site.page(page))[0]
        return re.findall(r"models/(\w+)\.html", board)

    assert order("targets/home-points.html") == ["near", "both", "far"]
    assert order("index.html") == ["far", "both", "near"]


def test_it_is_archived_and_recorded(site):
    archived = read_csv(site.page("archive/all-matches/2024/predictions.csv"))
    assert [row["home_points"] for row in archived if row["model"] == "near"] == ["21", "5", "17"]
    (recorded,) = read_csv(next(site.folder.glob("content/record/*.csv")).read_text())
    assert (recorded["home_points"], recorded["away_points"]) == ("33", "11")


def test_it_is_shown(site):
    assert '<a href="targets/home-points.html">Home scores</a>' in site.page()
    assert "too early to say which is the best on home scores" in words(
        site.page("targets/home-points.html")
    )
    assert "Home score RMSE" in words(site.page("archive/all-matches/2024/index.html"))
    assert "home score 33" in words(site.page("upcoming.html"))
