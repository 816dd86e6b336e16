"""What the built pages say."""

import gzip
import os
import posixpath
import re
import subprocess
import xml.etree.ElementTree as etree
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import pandas as pd
import pytest
from reader import matches
from support import (
    PREDICTIONS,
    RESULTS,
    RIVAL,
    SITEGEN,
    odd_names,
    read_csv,
    simulated_league,
    tree,
    words,
)

from sitegen.basics.names import slugs
from sitegen.charts.specs import all_specs


class Links(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.addresses, self.ids = [], set()
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        named = dict(attributes)
        self.ids.add(named.get("id"))
        self.addresses += [
            named[key] for key in ("href", "src", "data-vega", "data-charts") if key in named
        ]


def links_of(site):
    """Each page's links, after checking that every link and anchor leads somewhere in the site."""
    files = tree(site)
    pages = {
        name: Links(data.decode())
        for name, data in files.items()
        if name.endswith(".html") and name != "404.html"
    }
    graph = {}
    for name, page in pages.items():
        graph[name] = set()
        for address in (urlsplit(a) for a in page.addresses if a != "data:,"):
            target = (
                posixpath.normpath(posixpath.join(posixpath.dirname(name), unquote(address.path)))
                if address.path
                else name
            )
            assert target in files and not address.netloc, (name, address)
            assert not address.fragment or address.fragment in pages[target].ids, (name, address)
            graph[name].add(target)
    return graph


def assert_sound(site):
    links_of(site)
    for path in site.rglob("*.html"):
        assert not re.search(r"\b(nan|NaN|None|inf)\b", words(path.read_text(encoding="utf-8"))), (
            path
        )


def test_the_sample_is_sound_and_every_page_is_within_three_clicks(sample_site):
    assert_sound(sample_site)
    graph, reached = links_of(sample_site), {"index.html"}
    for _ in range(3):
        reached |= {target for page in reached for target in graph.get(page, ())}
    assert graph.keys() - reached == set()
    assert "simulated" in words((sample_site / "index.html").read_text(encoding="utf-8"))


def test_chart_definitions_are_valid_vega_lite():
    assert all_specs(validate=True) == all_specs()


def test_the_home_page_is_light(sample_site):
    assets = [path.read_bytes() for path in (sample_site / "assets").iterdir()]
    assert (
        sum(
            len(gzip.compress(data))
            for data in (*assets, (sample_site / "index.html").read_bytes())
        )
        < 450_000
    )


LEAGUE = simulated_league(rounds=4)
SHAPES = {
    "no files": None,
    "results only": LEAGUE.drop(columns=["model", "home_prob", "predicted_margin"]),
    "no results yet": LEAGUE.drop(columns=["home_score", "away_score"]),
    "one prediction": LEAGUE.head(1),
    "margins only": LEAGUE.drop(columns="home_prob"),
    "probabilities only": LEAGUE.drop(columns="predicted_margin"),
    "one output each": LEAGUE.assign(
        home_prob=LEAGUE["home_prob"].where(LEAGUE["model"] == "sharp"),
        predicted_margin=LEAGUE["predicted_margin"].where(LEAGUE["model"] != "sharp"),
    ),
    "picks only": LEAGUE.drop(columns=["home_prob", "predicted_margin"]).assign(
        pick=LEAGUE["home"].where(LEAGUE["home_prob"] > 0.5, LEAGUE["away"])
    ),
    "outcomes only": LEAGUE.drop(columns=["home_score", "away_score"]).assign(
        outcome=(LEAGUE["home_score"] > 10) * 1
    ),
    "no dates": LEAGUE.drop(columns="date"),
    "ids only": LEAGUE[["home_score", "away_score", "model", "home_prob"]].assign(
        match_id=LEAGUE.index // 2
    ),
    "all hindsight": LEAGUE.assign(hindsight=True),
    "all draws": LEAGUE.assign(home_score=3, away_score=3),
    "all home wins, all certain": LEAGUE.assign(
        home_score=9, away_score=3, home_prob=1, predicted_margin=6
    ),
    "constant forecasts": LEAGUE.assign(home_prob=0.5, predicted_margin=0),
    "no shared match": LEAGUE[(LEAGUE["season"] == 2023) == (LEAGUE["model"] == "sharp")],
    "a model with no result yet": pd.concat(
        [
            LEAGUE,
            LEAGUE.tail(1).assign(model="new", date="2024-12-01", home_score=None, away_score=None),
        ]
    ),
    "many models, levels and versions": simulated_league(
        rounds=3, noise={f"m{n}": n for n in range(12)}
    ).assign(level=lambda t: t["round"].map({1: "A", 2: "B"}), version=lambda t: t["date"]),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_any_shape_of_data_builds_and_archives(project, shape):
    if SHAPES[shape] is not None:
        project.write("data/a.csv", SHAPES[shape])
    project.settings(
        f'url = "https://example.org/"\ndraws = "{"exclude" if shape == "all draws" else "half"}"'
    )
    project.ok("archive", "--finished")
    project.ok("archive", "--verify")
    project.ok("build")
    assert_sound(project.site)


def test_no_chart_for_a_metric_that_no_model_has(project):
    project.write("data/a.csv", SHAPES["margins only"]).ok("build")
    page = project.page("breakdowns/index.html")
    assert "RMSE skill by model" in page and "Brier" not in words(page + project.page())


def test_a_round(league):
    league.write("data/form.csv", RIVAL).ok("build")
    page = league.page("competitions/bay-cup/2025/2.html")
    assert matches(page) == [
        ("Herons 15–15 Seals", {"elo": "½ Herons 60%, by 3.0"}),
        ("Terns 30–18 Otters", {"form": "✓ Terns 55%, by 1.0", "elo": "✗ Otters 80%, by 8.0"}),
    ]
    assert "elo called 0.5 of 2 right" in words(page)
    assert re.findall(r'rel="(prev|next)" href="[^"]*/(\d)\.html"', page) == [
        ("prev", "1"),
        ("next", "3"),
    ]


def test_notes_explain_odd_figures(league):
    league.write("data/elo.csv", PREDICTIONS.replace("0.2,-8", "0,-8").replace("0.9,12", "0.9,"))
    league.write(
        "data/form.csv", RIVAL.replace("2025-04-06,Seals,Terns,form,0.3,-7\n", "")
    ).settings("[models.elo]\nmargin_scale = 20").ok("build")
    said = words(league.page())
    for note in (
        "certain and wrong about Terns 30–18 Otters",
        "No Brier skill for form",
        "† Margins derived",
        "Skill over few matches reads low",
    ):
        assert note in said


def test_the_penalty_table(sample_site):
    said = words((sample_site / "scoring.html").read_text(encoding="utf-8"))
    assert (
        "99.9% 0.000001 0.998001 0.0010 6.9078" in said
        and "70% 0.090000 0.490000 0.3567 1.2040" in said
    )


def test_versions_lead_time_and_calibration_on_a_models_page(sample_site):
    page = (sample_site / "models/club.html").read_text(encoding="utf-8")
    for part in (
        "Club rating changed to version v2",
        "By version",
        "Brier skill by days ahead",
        "overconfident: its favourites",
        "Miscalibration",
        "Pro matches only",
    ):
        assert part in page


def test_the_home_page_tells_what_changed(league):
    league.write(
        "data/form.csv",
        "date,home,away,model,home_prob\n2025-04-05,Otters,Herons,form,0.8\n"
        "2025-04-06,Seals,Terns,form,0.4\n2025-04-19,Otters,Seals,form,0.1\n",
    ).ok("build")
    assert "The latest round put elo ahead of form." in league.page()


def test_upcoming_shows_the_latest_forecast_and_not_the_long_overdue(league):
    rows = [
        "Bay Cup,2025-04-26,Seals,Herons,0.31,2025-04-01",
        "Bay Cup,2025-04-26,Seals,Herons,0.42,2025-04-20",
        "Defunct,2024-06-01,Dodos,Moas,0.5,",
    ]
    league.write(
        "data/next.csv", "\n".join(["competition,date,home,away,home_prob,predicted_at", *rows])
    ).ok("build")
    said = words(league.page("upcoming.html"))
    assert (
        "Herons 58%" in said
        and "69%" not in said
        and "Dodos" not in said
        and "1 match long overdue" in said
    )


def test_names_stay_text_and_nothing_else_is_published(project):
    project.write("data/a.csv", odd_names().assign(secret="hunter2")).settings(
        'url = "https://example.org/x"'
    )
    project.ok("archive", "--finished")
    project.ok("build")
    links_of(project.site)
    for name, data in tree(project.site).items():
        assert (
            re.fullmatch(r"[\w./-]+", name, re.ASCII)
            and b"hunter2" not in data
            and str(project.folder).encode() not in data
        )
        if name.endswith((".html", ".xml")):
            assert b"<img src=x" not in data and b"</script><img" not in data
        if name.endswith(".csv"):
            assert not re.search(r'(^|,)"?([=+@]|-[^\di])', data.decode(), re.MULTILINE)
    assert "{{ 7*7 }} **x**" in words(project.page())
    assert etree.parse(project.site / "feed.xml").getroot().tag.endswith("feed")


def test_every_name_has_its_own_safe_file_name():
    found = slugs(["elo", "Elo+", "Elo-", "../..", "con", "index", "🏉", "x" * 200])
    assert len(set(found.values())) == 8 and found["elo"] == "elo"
    assert all(
        re.fullmatch(r"[a-z0-9_-]{1,60}", slug) and slug not in ("con", "index")
        for slug in found.values()
    )


def test_a_download_is_itself_a_data_file(league, tmp_path):
    league.ok("build")
    download = league.page("data/predictions/bay-cup/2025.csv")
    assert len(read_csv(download)) == 5
    assert type(league)(tmp_path / "copy").write("data/a.csv", download).export() == league.export()


def test_the_same_bytes_whatever_the_order_zone_or_locale(project):
    table, sites = simulated_league(rounds=5), []
    for seed, environment in enumerate(
        [
            {"TZ": "Pacific/Auckland"},
            {
                "TZ": "America/Los_Angeles",
                "LC_ALL": "C",
                "PYTHONUTF8": "0",
                "PYTHONCOERCECLOCALE": "0",
            },
        ]
    ):
        project.write(
            "data/a.csv", table.replace("League", "Ligue Élite").sample(frac=1, random_state=seed)
        ).settings('url = "https://example.org"')
        out = project.folder / f"out{seed}"
        subprocess.run(
            [*SITEGEN, "build", project.folder, "--out", out],
            env=os.environ | environment | {"PYTHONHASHSEED": str(seed)},
            check=True,
        )
        sites.append(tree(out))
    assert sites[0] == sites[1]


def test_feed_previews_and_404(league):
    league.ok("build")
    assert not (league.site / "feed.xml").exists() and "<style>" in league.page("404.html")
    assert Links(league.page("404.html")).addresses == ["data:,", "#main"]
    league.settings('url = "https://name.github.io/repo"').ok("build")
    atom = {"": "http://www.w3.org/2005/Atom"}
    newest = etree.parse(league.site / "feed.xml").find("entry", atom)
    assert newest.findtext("updated", namespaces=atom) == "2025-04-19T00:00:00Z"
    assert (
        newest.findtext("id", namespaces=atom)
        == "https://name.github.io/repo/competitions/bay-cup/2025/3.html"
    )
    assert 'href="/repo/index.html"' in league.page("404.html")
    assert re.search(r'og:description" content="elo is [^"]*too early to say', league.page())


def test_results_with_no_prediction_get_no_page(league):
    league.write("data/results.csv", RESULTS + "2025-04-20,Other Cup,2025,1,A,B,1,0").ok("build")
    assert not (league.site / "competitions/other-cup").exists()
