"""Markdown as GitHub reads it, and the author's theme, domain and preview."""

from contextlib import nullcontext

import pytest
from support import simulated_league, words

from sitegen.basics.problems import Problems, UserError
from sitegen.publishing.preview import Builder


@pytest.mark.parametrize(
    ("source", "html"),
    [
        ("Top two:\n| a | b |\n|---|--:|\n| 1 | 2 |", "<p>Top two:</p>"),
        ("Top two:\n| a | b |\n|---|--:|\n| 1 | 2 |", "<td>1</td>"),
        ("Top\ntwo:\na | b\n--- | ---\n1 | 2", "<td>2</td>"),
        ("a | b\nA heading\n---", "a | b"),
        ("#1 seed lost.", "<p>#1 seed lost.</p>"),
        ("- The\n#1 seed", "<li>The\n#1 seed</li>"),
        ("It ~~won~~ lost, by ~5 to ~7.", "It <del>won</del> lost, by ~5 to ~7."),
        ("See https://example.org/a_b_c.", '<a href="https://example.org/a_b_c">'),
        ("See www.example.org now", '<a href="http://www.example.org">'),
        ("`https://example.org`", "<code>https://example.org</code>"),
        ("<details>\n<summary>More</summary>\n\n**Bold**\n\n</details>", "<strong>Bold</strong>"),
        ('<div align="center">\n\n*Hi*\n\n</div>', "<em>Hi</em>"),
        ("```\n<details>\n```", "&lt;details&gt;"),
        ("It costs $100 to $250 (US$).", "It costs $100 to $250 (US$)."),
        ("It costs $100 (A$) or so.", "It costs $100 (A$) or so."),
        ("So $2 (x + 1)$ holds.", "<math"),
    ],
)
def test_markdown_as_on_github(league, source, html):
    league.write("content/a.md", f"# Notes\n\n{source}\n").ok("build", "--strict")
    assert html in league.page("a.html")


def test_an_import_comes_first_in_the_stylesheet(league):
    css = (
        '/* @import "no.css"; */\n@import "fonts.css" screen;\n@import url(more.css);\np { top: 0 }'
    )
    league.write("templates/extra.css", css)
    league.write("content/fonts.css", "a {}").write("content/more.css", "b {}")
    league.ok("build", "--strict")
    (sheet,) = league.site.glob("assets/style.*.css")
    first, second, *rest = sheet.read_text().splitlines()
    assert (first, second) == ('@import url("../fonts.css") screen;', '@import url("../more.css");')
    assert [line for line in rest if "@import" in line] == ['/* @import "no.css"; */']
    assert league.page("fonts.css") == "a {}"


def test_the_authors_masthead_is_on_archives_and_the_404_page(league):
    masthead = "{% block masthead %}{{ super() }}<b>Est. 1999</b>{% endblock %}"
    league.write("templates/base.html", '{% extends "theme/base.html" %}' + masthead)
    league.ok("archive", "--season", "2025")
    league.ok("build")
    for path in "index.html", "404.html", "archive/bay-cup/2025/index.html":
        assert "Forecast accuracy" in words(league.page(path)) and "Est. 1999" in league.page(path)


def test_an_archived_seasons_file_may_be_deleted(project):
    source = '[[sources]]\nfiles = "data/log-{}.csv"\n'
    project.settings(source.format(2023) + source.format(2024))
    for season in 2023, 2024:
        project.write(f"data/log-{season}.csv", simulated_league(seasons=[season]))
    project.ok("archive", "--season", "2023")
    (project.folder / "data/log-2023.csv").unlink()
    assert "warning" not in project.ok("build").err
    project.settings(source.format(2024) + source.format(20231))
    assert 'no file fits files = "data/log-20231.csv"' in project.ok("check").err


def test_a_domain_is_the_sites_address(league):
    league.write("content/CNAME", "tips.example.org\n").ok("build")
    assert "https://tips.example.org/competitions/bay-cup/2025/3.html" in league.page("feed.xml")
    league.settings('url = "https://other.example.org/"').ok("build")
    assert "tips.example.org" not in league.page("feed.xml")


def test_the_preview_forgets_an_article_whose_name_clashed(league, tmp_path):
    builder = Builder(league.folder, tmp_path / "preview", lambda: nullcontext(Problems()))
    builder.update(set())
    article = league.write("content/scoring.md", "My own words").folder / "content/scoring.md"
    with pytest.raises(UserError, match="scoring"):
        builder.update({article})
    article.unlink()
    builder.update({article})
    page = (builder.preview.folder / "scoring.html").read_text()
    assert "How it is scored</h1>" in page and "My own words" not in page
