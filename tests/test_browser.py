"""The site in real Chromium, served under a sub-path as GitHub Pages would."""

import os
import re
import shutil
import subprocess
import threading
import time
import xml.etree.ElementTree as etree
from contextlib import contextmanager
from functools import partial
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from support import PREDICTIONS, SITEGEN, odd_names, simulated_league

SEASON = "competitions/coast-league/2026"
REPORT = "archive/coast-league/2024/index.html"
PAGES = [
    *("index.html", "competitions/index.html", "levels/pro.html", "breakdowns/index.html"),
    *("competitions/meridian-cup/index.html", f"{SEASON}/index.html", f"{SEASON}/3.html"),
    *("models/index.html", "models/club.html", "compare.html", "compare.html?a=minutes&b=club"),
    *("teams/index.html", "teams/capstan.html", "upcoming.html"),
    *("upcoming/coast-league/2026-18.html", "scoring.html", "data/index.html", "team-sheets.html"),
    "targets/total.html",
    *("archive/index.html", REPORT, "404.html"),
]
MARKS = ".role-mark :is(path, line)"


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not path and not os.environ.get("CI"):
        pytest.skip("Chromium is not on the PATH; install it, or set CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def visit(browser, sample_site):
    @contextmanager
    def open_page(path, site=sample_site, width=360, **options):
        with ThreadingHTTPServer(
            ("127.0.0.1", 0), partial(QuietHandler, directory=site.parent)
        ) as server:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            base, faults = f"http://127.0.0.1:{server.server_port}/{site.name}/", []
            page = browser.new_page(viewport={"width": width, "height": 700}, **options)
            page.on(
                "console",
                lambda message: (
                    message.type in ("error", "warning") and faults.append(message.text)
                ),
            )
            page.on("pageerror", lambda error: faults.append(str(error)))
            page.on(
                "request",
                lambda request: (
                    request.url.startswith((base, "data:", "blob:")) or faults.append(request.url)
                ),
            )
            page.goto(base + path)
            yield page
            page.close()
            server.shutdown()
            assert faults == []

    return open_page


def draw_every_chart(page):
    page.evaluate("document.querySelectorAll('details:not(.numbers)').forEach(d => d.open = true)")
    for chart in page.locator(".chart").all():
        chart.scroll_into_view_if_needed()
        expect(chart.locator(MARKS).first).to_be_attached()
        assert chart.evaluate(
            "c => c.querySelector('svg').getBoundingClientRect().width <= c.clientWidth + 1"
        )


def scrolls_sideways(page):
    return page.evaluate(
        "document.documentElement.scrollWidth > document.documentElement.clientWidth"
    )


def cut_tables(page):
    """The labels of any tables that have a part out of sight, once all are opened."""
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")
    page.evaluate("new Promise(done => setTimeout(done, 200))")
    is_cut = "box => box.scrollWidth > box.clientWidth + 1"
    return page.locator(".table").evaluate_all(f"all => all.filter({is_cut}).map(b => b.ariaLabel)")


def serious_findings(page):
    options = {"resultTypes": ["violations"], "preload": False}
    found = Axe().run(page, options=options).response["violations"]
    return [
        (v["id"], v["nodes"][0]["html"]) for v in found if v["impact"] in ("serious", "critical")
    ]


@pytest.mark.parametrize("path", PAGES)
def test_each_kind_of_page_on_a_phone(visit, path):
    with visit(path) as page:
        draw_every_chart(page)
        assert not scrolls_sideways(page) and cut_tables(page) == []
        for scheme in "light", "dark":
            page.emulate_media(color_scheme=scheme)
            assert serious_findings(page) == []


def test_charts_are_drawn_late_without_a_jump_and_follow_dark_mode(visit):
    with visit("index.html") as page:
        height = page.evaluate("document.body.scrollHeight")
        assert page.evaluate("window.vegaEmbed") is None
        for chart in page.locator(".chart").all():
            chart.scroll_into_view_if_needed()
            expect(chart.locator(MARKS).first).to_be_attached()
        assert page.evaluate("document.body.scrollHeight") == height
        line = page.locator(".mark-line path").first
        light = line.evaluate("line => getComputedStyle(line).stroke")
        page.emulate_media(color_scheme="dark")
        assert line.evaluate("line => getComputedStyle(line).stroke") != light
        page.set_viewport_size({"width": 700, "height": 700})
        page.wait_for_function("document.querySelector('.chart svg').clientWidth > 600")


@pytest.mark.parametrize("path", ["breakdowns/index.html", "competitions/coast-league/index.html"])
def test_each_charts_plot_is_inside_its_box(visit, path):
    with visit(path) as page:
        draw_every_chart(page)
        for figure in page.locator("figure").all():
            box = figure.locator(".chart").bounding_box()
            plot = figure.locator(".role-frame > g > .background").first.bounding_box()
            assert box["x"] <= plot["x"] < box["x"] + box["width"] / 2, figure.get_attribute("id")
            assert plot["width"] > box["width"] / 2


def test_tooltips_and_the_legend(visit):
    with visit("index.html", width=1280) as page:
        figure = page.locator("figure").first
        figure.scroll_into_view_if_needed()
        figure.locator(".mark-symbol path").last.hover()
        expect(page.locator("#vg-tooltip-element")).to_contain_text(
            re.compile(r"Club rating.*When.*\.\d{3}.*matches", re.DOTALL)
        )
        figure.get_by_role("button", name="Club rating").press("Enter")
        expect(figure.locator(".mark-line path[opacity='0.12']")).to_have_count(2)


def test_sorting_by_mouse_and_keyboard_is_numeric(visit):
    with visit(f"{SEASON}/index.html", width=1280) as page:
        page.get_by_text("The numbers").first.click()
        table = page.locator("details[open] table").first

        def values():
            return [
                float(text.split()[0].replace("−", "-"))
                for text in table.locator("tbody td:nth-child(2)").all_inner_texts()
            ]

        before = values()
        table.locator("thead th").nth(1).click()
        assert values() == sorted(before) != before
        table.locator("thead button").nth(1).press("Enter")
        assert values() == sorted(before, reverse=True)
        page.get_by_label("Filter: Rounds").fill("round 12")
        expect(page.get_by_label("Rounds", exact=True).locator("tbody tr:visible")).to_have_count(1)


def test_with_scripts_off_each_chart_is_a_table(visit):
    with visit("models/club.html", java_script_enabled=False) as page:
        for figure in page.locator("figure:visible").all():
            expect(figure.locator(".chart")).to_be_hidden()
            figure.get_by_text("The numbers").click()
            expect(figure.locator("tbody td").first).to_be_visible()
            assert figure.locator(".chart").get_attribute("aria-label")


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Pacific/Auckland"])
def test_dates_are_as_written_in_any_zone(visit, project, zone):
    project.write(
        "data/a.csv",
        simulated_league(seasons=[2024], rounds=3)
        .drop(columns="round")
        .assign(date=lambda t: t["date"] + "T23:30-08:00"),
    ).ok("build")
    with visit("index.html", project.site, 1280, timezone_id=zone) as page:
        draw_every_chart(page)
        expect(page.locator(".byline")).to_contain_text("1 to 15 Mar 2024")
        assert page.locator(".chart").first.locator(".role-axis-label").first.locator(
            "text"
        ).all_text_contents() == ["27 Feb 2024", "5 Mar 2024", "12 Mar 2024"]


def test_odd_names_are_plain_text(visit, project):
    project.write("data/a.csv", odd_names()).ok("build")
    season = (
        next(project.site.glob("competitions/*/2024/index.html"))
        .relative_to(project.site)
        .as_posix()
    )
    with visit(season, project.site) as page:
        draw_every_chart(page)
        teams = page.locator(".chart").last
        expect(teams).to_contain_text("a</script>")
        teams.locator(".mark-symbol path").last.hover()
        expect(page.locator("#vg-tooltip-element")).to_contain_text("{{ 7*7 }} **x**")
        teams.locator(".mark-symbol").last.locator("path").first.hover()
        expect(page.locator("#vg-tooltip-element")).to_contain_text("[</script><img src=x>]")
        expect(page.locator("h1")).to_contain_text("../Côte & <img src=x onerror=alert(1)>")
        assert page.locator("img").count() == 0 and not scrolls_sideways(page)


def test_any_of_many_models_can_be_highlighted(visit, project):
    project.write(
        "data/a.csv", simulated_league(noise={f"A long model name {n}": n for n in range(20)})
    ).settings('accent = "#ff0"').ok("build")
    with visit("index.html", project.site) as page:
        draw_every_chart(page)
        page.locator("figure select").first.select_option(label="A long model name 19")
        expect(
            page.locator("figure").first.locator(".mark-line path[opacity='0.12']")
        ).to_have_count(19)
        assert not scrolls_sideways(page) and serious_findings(page) == []


def test_from_disk(browser, sample_site):
    page = browser.new_page()
    page.goto((sample_site / "index.html").as_uri())
    draw_every_chart(page)
    report = browser.new_page(java_script_enabled=False)
    report.goto((sample_site / REPORT).as_uri())
    expect(report.locator(".chart .mark-line path").first).to_be_visible()
    assert report.pdf(prefer_css_page_size=True).startswith(b"%PDF")


@pytest.fixture
def preview(league):
    league.settings('url = "https://name.github.io/tips/"')
    log = league.folder.parent / "serve.log"
    with log.open("w") as errors:
        server = subprocess.Popen([*SITEGEN, "serve", league.folder, "--port", "0"], stderr=errors)

    def wait_for(pattern):
        for _ in range(600):
            if found := re.search(pattern, log.read_text()):
                return found
            time.sleep(0.05)
        raise AssertionError(log.read_text())

    try:
        yield int(wait_for(r"http://127.0.0.1:(\d+)/tips/")[1]), wait_for
    finally:
        server.terminate()
    assert server.wait() == 0


def test_serve_over_http(league, preview):
    port, wait_for = preview

    def get(path, **headers):
        connection = HTTPConnection("127.0.0.1", port)
        connection.request("GET", path, headers=headers)
        answer = connection.getresponse()
        return answer.status, answer.getheader("Location") or answer.read().decode()

    assert get("/") == (302, "/tips/")
    assert get("/tips/models") == (302, "/tips/models/")
    assert get("/tips/data/metrics.csv") == (200, league.export())
    for path in "/index.html", "/tips/a/b/c", "/tips/../sitegen.toml", "/tips/%2e%2e/%00":
        assert get(path)[0] == 404 and "Page not found" in get(path)[1]
    assert get("/tips/", Host="elsewhere.example")[0] == 403
    league.write("data/elo.csv", PREDICTIONS.replace("0.7", "7"))
    wait_for(r"(?s)home_prob.*last good site")
    assert "70.0%" in get("/tips/")[1] and not league.site.exists()
    league.refuses("--port", command="serve", options=["--port", port])


def test_serve_reloads_the_browser(browser, league, preview):
    page = browser.new_page()
    page.goto(f"http://127.0.0.1:{preview[0]}/tips/")
    for name, content in (
        ("content/index.md", "Fresh start <style>"),
        ("content/index.md", "Fresh words"),
        ("sitegen.toml", 'url = "https://name.github.io/tips/"\nfooter = "Fresh footer"'),
    ):
        league.write(name, content)
        expect(page.get_by_text(re.search(r"Fresh \w+", content)[0])).to_be_visible(timeout=30_000)


@pytest.mark.parametrize("width", [360, 1280])
def test_a_long_table_keeps_its_header_in_view(visit, project, width):
    project.write(
        "data/a.csv", simulated_league(rounds=2, noise={f"m{n}": n for n in range(40)})
    ).ok("build")
    with visit("index.html", project.site, width) as page:
        table = page.locator("table").first
        expect(table.locator("tbody tr:visible")).to_have_count(12)
        page.get_by_role("button", name="Show all 40").click()
        table.locator("tbody tr").nth(30).scroll_into_view_if_needed()
        expect(table.locator("thead th").first).to_be_in_viewport()


def test_serve_notices_a_logo_that_comes_later(browser, league, preview):
    page = browser.new_page()
    page.goto(f"http://127.0.0.1:{preview[0]}/tips/")
    league.settings('url = "https://name.github.io/tips/"\nlogo = "art/logo.svg"')
    preview[1]("is not an image")
    league.write("art/logo.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
    expect(page.locator(".brand img")).to_be_attached(timeout=30_000)


def test_the_record_and_a_crowd_of_models_on_a_phone(visit, project):
    league = simulated_league(
        seasons=[2024], noise={f"A long model name {n}": n for n in range(12)}
    )
    future = league[league["round"] == 1].drop(columns=["home_score", "away_score"])
    project.write("data/a.csv", league).write(
        "data/b.csv", future.assign(date="2199-03-01", season=2199)
    )
    project.ok("record")
    project.ok("build")
    for path in "record/index.html", "upcoming.html", "competitions/league/2024/2.html":
        with visit(path, project.site) as page:
            draw_every_chart(page)
            assert not scrolls_sideways(page) and serious_findings(page) == []
    with visit(path, project.site) as page:
        match = page.locator(".matches > li").first
        expect(match.locator(".call:visible")).to_have_text(re.compile(r"Consensus.* of 12 favour"))
        match.get_by_text("Each of 12 models").click()
        winner = page.locator(".finding").inner_text().partition(" led")[0]
        expect(match.locator(".call:visible span").nth(1)).to_have_text(winner)


@pytest.mark.parametrize("path", [f"{SEASON}/index.html", "models/club.html"])
def test_a_tap_on_any_chart_shows_a_tooltip(visit, path):
    with visit(path, has_touch=True, is_mobile=True) as page:
        draw_every_chart(page)
        tooltip = page.locator("#vg-tooltip-element")
        for chart in page.locator(".chart").all():
            chart.scroll_into_view_if_needed()
            page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
            chart.tap()
            expect(tooltip).to_be_in_viewport(ratio=1)
            expect(tooltip).to_be_visible()
            expect(tooltip).to_contain_text(re.compile(r"\d"))
            page.locator("h1").dispatch_event("click")
            expect(tooltip).to_be_hidden()


def test_the_home_page_on_a_phone(visit):
    with visit("index.html", width=375) as page:
        cells = page.locator("tbody tr").first.locator("> *")
        expect(cells.nth(2)).to_have_text(re.compile(r"\d%"))
        for at in range(3):
            expect(cells.nth(at)).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.body.scrollHeight") <= 4000
        page.get_by_text("What the columns mean").first.click()
        expect(page.get_by_text("Its chance of being the best ranked model").first).to_be_visible()


def test_the_picker_shows_any_pair_and_keeps_it_in_the_address(visit, sample_site):
    pairs = pd.read_csv(sample_site / "data/comparisons.csv").set_index(
        ["metric", "model", "rival"]
    )
    pair = pairs.query("scope == 'all'").loc["squared_error", "club", "minutes"]
    with visit("compare.html", width=1280) as page:
        for name, value in ("a", "club"), ("b", "minutes"), ("on", "squared_error"):
            page.locator(f"select[name={name}]").select_option(value)
        assert page.url.endswith("compare.html?a=club&b=minutes&on=squared_error")
        page.reload()
        expect(page.locator("#pair h2")).to_have_text(
            "Club rating against Minutes played (hindsight)"
        )
        expect(page.locator(".tiles dd").first).to_have_text(
            f"Almost certainly {pair['verdict']}, proved"
        )
        lead = f"{-pair['difference'] * pair['n']:+,.0f}".replace("-", "−")
        expect(page.locator("#pair .numbers td").last).to_have_text(lead)
        expect(page.locator("#pair .wordy tbody tr")).to_have_count(5)
        # The script and the build must agree on the pair that the page comes with.
        rows = "rows => rows.map(row => row.textContent.replace(/\\s/g, ''))"
        page.goto(page.url.partition("?")[0])
        built = page.locator("#pair tbody tr").evaluate_all(rows)
        page.goto(page.url + "?a=lineup&b=club&on=brier", wait_until="networkidle")
        assert page.locator("#pair tbody tr").evaluate_all(rows) == built


def test_a_chart_has_an_anchor_and_downloads_with_its_words(visit):
    with visit("index.html#chart-brier-skill-over-time", width=1280) as page:
        figure, files = page.locator("figure:target"), {}
        for kind in "SVG", "PNG":
            with page.expect_download() as download:
                figure.get_by_label(f"Download as {kind}").click()
            assert download.value.suggested_filename == f"brier-skill-by-quarter.{kind.lower()}"
            files[kind] = download.value.path().read_bytes()
    texts = set(etree.fromstring(files["SVG"]).itertext())
    assert texts >= {"Brier skill by quarter", "Club rating", "Naive model", "Rugby model accuracy"}
    assert b"var(" not in files["SVG"] and files["PNG"].startswith(b"\x89PNG")


def test_filters_find_names_say_when_nothing_matches_and_survive_back(visit, project):
    noise = {f"Model {letter}": at for at, letter in enumerate("ABCDEFGHIJKLMNOP")} | {"Punters": 0}
    project.write("data/a.csv", simulated_league(noise=noise)).ok("build")
    with visit("models/index.html", project.site) as page:
        cards, box = page.locator("tbody tr:visible"), page.get_by_label("Filter: Models")
        box.fill("nobody")
        expect(page.get_by_role("status")).to_have_text("Nothing here matches “nobody”.")
        box.fill("punters")
        cards.get_by_role("link").click()
        page.go_back()
        expect(cards).to_have_count(1)
        expect(box).to_have_value("punters")
    with visit("upcoming.html") as page:
        page.get_by_label("Filter: Upcoming").fill("capstan")
        expect(page.locator(".matches li:visible")).to_have_text(re.compile("Capstan"))
        page.get_by_label("Filter: Upcoming").fill("coast round 18")
        expect(page.locator("main li:visible")).to_have_text("Round 18")


def test_sorting_reads_signs_and_bounds(visit, league):
    ordered = ["−20", "+10", "99%", "99.9%", ">99.9%", "1,200", "–"]
    rows = "".join(f"| x | {ordered[at]} |\n" for at in (4, 6, 3, 1, 5, 2, 0))
    league.write("content/a.md", f"| a | b |\n|---|---|\n{rows}").ok("build")
    with visit("a.html", league.site) as page:
        page.get_by_role("button", name="b").click()
        expect(page.locator("td:nth-child(2)")).to_have_text(ordered)


def test_an_image_with_a_size_keeps_its_shape(visit, league):
    league.write("content/wide.svg", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 1"/>')
    league.write("content/a.md", '<img src="wide.svg" alt="" width="1200" height="600">').ok(
        "build"
    )
    with visit("a.html", league.site) as page:
        box = page.locator("main img").bounding_box()
        assert box["width"] == pytest.approx(2 * box["height"], abs=1) and box["width"] < 360


A4_WITHIN_MARGINS = round((210 - 2 * 14) / 25.4 * 96)


def as_printed(page):
    page.emulate_media(media="print")
    page.set_viewport_size({"width": A4_WITHIN_MARGINS, "height": 1000})
    page.evaluate("dispatchEvent(new Event('beforeprint'))")


def test_an_article_prints_every_chart_whole_without_scrolling(visit, project):
    source = "\n\n".join(['{{ chart("rmse") }}', *["Words."] * 99, '{{ chart("margins") }}'])
    project.write("data/a.csv", simulated_league()).write("content/a.md", source).ok("build")
    with visit("a.html", project.site, 1280) as page:
        expect(page.locator(".chart.drawn")).to_have_count(3)
        as_printed(page)
        for chart in page.locator(".chart").all():
            box, drawn = chart.bounding_box(), chart.locator("svg").bounding_box()
            assert 0 < drawn["width"] <= box["width"] + 1 and drawn["height"] <= box["height"] + 1


@pytest.mark.parametrize("models", [1, 3, 4, 12, 40])
def test_an_archive_prints_whole_on_a4(visit, project, models):
    noise = {f"gradient_boosting_with_tuned_depth_{n}": n for n in range(models)}
    league = simulated_league(seasons=[2024], rounds=6, noise=noise)
    league = league.assign(home_prob=league["home_prob"] * 0.9, draw_prob=0.1)
    project.write("data/a.csv", league[1:]).ok("archive", "--season", "2024")
    with visit("archive/league/2024/index.html", project.folder / "content") as page:
        as_printed(page)
        overflowing = page.evaluate(
            """[...document.querySelectorAll('main :is(table, p, h2, h3, .legend, .chart)')]
            .filter(e => Math.max(e.offsetWidth, e.scrollWidth) > e.parentNode.clientWidth + 1)
            .map(e => e.textContent.slice(0, 80))"""
        )
        assert overflowing == [] and not scrolls_sideways(page)


def test_a_models_page_shows_few_tables_and_its_rivals_at_full_width(visit):
    with visit("models/club.html", width=1280) as page:
        assert page.locator("table:visible").count() <= 10
        assert page.get_by_label("Verdicts on probabilities").bounding_box()["width"] > 800


def test_ranks_and_dates_sort_in_their_order(visit, project):
    log = simulated_league(noise={f"m{n}": n for n in range(1, 12)})
    project.write("data/a.csv", log[log.index % 7 > 0])
    dates = ["30 Dec 2023", "2 to 9 Jan 2024", "11 Feb to 1 Mar 2024", "1 Apr 2024"]
    rows = "".join(f"| x | {dates[at]} |\n" for at in (2, 3, 0, 1))
    project.write("content/a.md", f"| a | b |\n|---|---|\n{rows}").ok("build")
    with visit("a.html", project.site) as page:
        page.get_by_role("button", name="b").click()
        expect(page.locator("td:nth-child(2)")).to_have_text(dates)
    with visit("index.html", project.site, 1280) as page:
        page.get_by_text("The leaderboard in full, with").click()
        page.get_by_role("button", name="Rank on margins").click()
        cells = page.get_by_label("The leaderboard in full: Overall").locator("tbody td:last-child")
        assert [int(re.match(r"\d+", text)[0]) for text in cells.all_inner_texts()] == [
            *range(1, 12)
        ]


def test_a_highlighted_model_has_the_only_tooltips_and_is_saved_so(visit):
    with visit("models/club.html", width=1280) as page:
        titles = page.locator("figcaption b").all_text_contents()
        assert "Calibration of Club rating, Pro matches" in titles
    with visit("index.html#chart-brier-skill-over-time", width=1280) as page:
        figure = page.locator("figure:target")
        figure.get_by_role("button", name="Club rating").click()
        expect(figure.locator(".mark-line path[opacity='0.12']")).to_have_count(2)
        named = "marks => marks.map(mark => mark.__data__.tooltip?.title).filter(Boolean)"
        assert set(figure.locator(".mark-symbol path").evaluate_all(named)) == {"Club rating"}
        with page.expect_download() as download:
            figure.get_by_label("Download as SVG").click()
        saved = etree.fromstring(download.value.path().read_bytes())
    assert "↑ Brier skill" in saved.itertext()
    assert sum(e.get("opacity") == "0.12" and not e.get("transform") for e in saved.iter()) == 2


def test_an_interval_that_runs_off_ends_in_an_arrow(visit, league):
    league.write("content/a.md", '{{ chart("accuracy", by="model") }}').ok("build")
    with visit("a.html", league.site) as page:
        draw_every_chart(page)
        shapes = page.locator(".mark-symbol path").evaluate_all("m => m.map(e => e.__data__.shape)")
        assert shapes == ["triangle-left", "triangle-right", "circle"]
        expect(page.locator("figcaption")).to_contain_text("an arrow marks one that runs off")


def test_the_picker_says_why_it_has_nothing_to_show(browser, project):
    project.write("data/a.csv", simulated_league(noise={"a": 1, "b": 8, "c": 16})).ok("build")
    data = (project.site / "compare/c.js").rename(project.site / "c.js")
    page = browser.new_page()
    page.goto((project.site / "compare.html").as_uri())
    rival, absence = page.locator("select[name=b]"), page.locator("#absence")
    rival.select_option("c")
    expect(absence).to_contain_text("could not be loaded")
    expect(page.locator(".tiles")).to_be_hidden()
    expect(page.locator("#pair figure")).to_be_hidden()
    rival.select_option("a")
    expect(absence).to_have_text("Choose two different models.")
    data.move_into(project.site / "compare")
    rival.select_option("c")
    expect(page.locator("#pair figcaption b")).to_have_text("Running lead of a over c")
    expect(absence).to_be_hidden()


def test_a_search_of_upcoming_finds_a_team_in_a_later_round(visit, league):
    weeks = pd.date_range("2025-05-03", periods=16, freq="7D").strftime("%Y-%m-%d")
    tips = pd.DataFrame({"date": weeks, "round": range(4, 20), "home": "Otters", "away": "Seals"})
    tips.loc[9, "away"] = "Puffins"
    league.write("data/to_come.csv", tips.assign(model="elo", home_prob=0.6)).ok("build")
    with visit("upcoming.html", league.site) as page:
        page.get_by_label("Filter: Upcoming").fill("puffins")
        expect(page.locator("main li:visible")).to_have_text("Round 13")


def test_a_wide_dark_logo_fits_and_shows_in_the_dark(visit, league):
    logo = '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="40"/>'
    league.write("content/logo.svg", logo).settings('logo = "content/logo.svg"').ok("build")
    with visit("index.html", league.site, color_scheme="dark") as page:
        expect(page.locator(".brand img")).to_have_css("background-color", "rgb(255, 254, 252)")
        assert page.locator(".brand").bounding_box()["height"] < 60 and not scrolls_sideways(page)
