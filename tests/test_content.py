"""The author's pages, embeds and theme."""

import re

import pytest
from support import odd_names, tree, words


def test_pages_images_and_links(league):
    league.write(
        "content/About Us.md",
        "---\ntitle: 'Who: us'\n---\n![Crest](img/crest.png) [elo](models/elo.md) "
        "[rules](rules.pdf)\n\n| a | b |\n|---|---|\n| 1 | 2 |\n",
    )
    league.write(
        "content/competitions/Bay Cup.md", "![Crest](../img/crest.png) [us](/About%20Us.md#top)"
    ).write("content/models/elo.md", "*Tuned* by ear.")
    league.write("content/index.md", "Welcome.").write(
        "content/plans.md", "---\ndraft: true\n---\nSecret"
    )
    for name in "img/crest.png", "rules.pdf", "private.xlsx":
        league.write(f"content/{name}", "x")
    assert "warning" not in league.ok("build").err
    assert 'href="about-us.html">Who: us</a>' in league.page() and "Welcome." in league.page()
    assert "<td>2</td>" in league.page("about-us.html") and 'href="models/elo.html"' in league.page(
        "about-us.html"
    )
    assert "<em>Tuned</em>" in league.page("models/elo.html")
    assert 'src="../../img/crest.png"> <a href="../../about-us.html#top"' in league.page(
        "competitions/bay-cup/index.html"
    )
    assert [
        (league.site / name).exists()
        for name in ("img/crest.png", "rules.pdf", "private.xlsx", "plans.html")
    ] == [True, True, False, False]


def test_many_pages_get_an_index(league):
    for number in range(6):
        league.write(f"content/week-{number}.md", f"# Week {number}\n\nText {number}.")
    league.ok("build")
    assert "Articles" in league.page() and "Week 5 Text 5." in words(league.page("articles.html"))


def test_embeds(league):
    source = (
        'It got {{ figure("accuracy", model="ELO", competition="Bay Cup") }}. `{{ kept }}`\n\n{{ '
        'chart("brier_skill", by="round", season=2025) }}\n\n{{ table() }}\n\n{{ '
        'chart("calibration") }}'
    )
    league.write("content/essay.md", source).ok("build")
    page = league.page("essay.html")
    assert "It got 70.0%. {{ kept }}" in words(page) and "too few scored matches" in page
    assert '"kind":"lines"' in page and "Naive model" in page and "<p><div" not in page


def test_data_is_never_run_as_markdown_or_jinja(project):
    project.write("data/a.csv", odd_names()).write(
        "content/essay.md", "{{ finding() }}\n\n{{ table() }}"
    ).ok("build")
    page = project.page("essay.html")
    assert "{{ 7*7 }} **x**" in words(page) and re.search(
        r"<p>[^<]*\+_elo.v2 \[&lt;/script&gt;", page
    )
    assert "<strong>" not in page and "<img" not in page


@pytest.mark.parametrize(
    ("name", "content", "mentions"),
    [
        ("content/a.md", 'One\n\n{{ chart("brier_skil") }}', ["a.md, line 3", '"brier_skill"']),
        ("content/a.md", '{{ chart("rmse", competition="Bay Cop") }}', ['"Bay Cup"']),
        ("content/a.md", '{{ figure("rmse", modle="elo") }}', ['"model"']),
        ("content/a.md", "{{ chart( }}", ["a.md, line 1"]),
        ("content/a.md", "{{ nothing }}", ["nothing", "undefined"]),
        ("content/a.md", "{{ figure.__closure__[0] }}", ["unsafe"]),
        ("content/a.md", "---\ntitle: a: b\n---\n", ["a.md, line 2", "front matter"]),
        ("content/scoring.md", "Mine", ["scoring.html", "Rename"]),
        ("templates/round.html", "\n{% if %}", ["templates/round.html, line 2"]),
        ("templates/round.html", "{{ missing.part }}", ["templates/round.html, line 1", "missing"]),
        ("templates/round.html", "{{ 1 / 0 }}", ["templates/round.html", "division"]),
        ("templates/base.html", '{% extends "base.html" %}', ["templates/base.html"]),
        ("templates/home.html", '{% include "nope.html" %}', ["no template nope.html"]),
        ("templates/base.html", "", ["templates/base.html leaves out the page's content"]),
        ("content/a.md", "Half: $\\nothing{x}$", ["a.md, line 1", "nothing"]),
        ("content/a.md", '# {{ chart("rmse") }}', ["a.md"]),
        ("sitegen.toml", 'logo = "../outside.png"', ["logo"]),
    ],
)
def test_faults_are_named_and_write_nothing(league, name, content, mentions):
    league.write(name, content).write("../outside.png", "x").refuses(*mentions, command="build")
    assert not league.site.exists()


def test_warnings(league):
    league.write("content/models/eloo.md", "x").write(
        "content/a.md", "![](gone.png) ![](https://example.org/a.png)"
    )
    league.refuses('"elo"', "gone.png", "example.org", command="build", options=["--strict"])


def test_theming_without_copying_the_theme(league):
    league.settings(
        'title = "Bay <Tips>"\nlogo = "content/logo.svg"\naccent = "#a11"\nfooter = "By us"'
    ).write("content/logo.svg", "<svg/>")
    league.write("templates/extra.css", "h1 { color: teal }")
    league.write(
        "templates/base.html",
        '{% extends "theme/base.html" %}{% block footer %}{{ super() }}Mine{% endblock %}',
    ).ok("build")
    page, style = (
        league.page(),
        next(league.site.glob("assets/style.*")).read_text(encoding="utf-8"),
    )
    assert all(part in page for part in ("Bay &lt;Tips&gt;", 'src="assets/logo.', "By us", "Mine"))
    assert style.endswith("--accent: #a11; }\nh1 { color: teal }")


def test_links_that_lead_outside_publish_nothing(league):
    league.write("../outside/private.md", "PRIVATE").write(
        "../outside/private.csv", "date,home,away,pick\n2026-01-01,PRIVATE,B,B"
    )
    league.write(".git/config", "PRIVATE").write("content/index.md", "Hello")
    outside = league.folder.parent / "outside"
    links = {
        "content/a.md": outside / "private.md",
        "content/in": outside,
        "data/in": outside,
        "content/b.png": league.folder / ".git/config",
        "data/loop": league.folder / "data",
    }
    for name, target in links.items():
        (league.folder / name).symlink_to(target)
    assert league.ok("build").err.count("is a link") == 4
    assert not any(b"PRIVATE" in path.read_bytes() for path in league.site.rglob("*.*"))


def test_every_faulty_embed_is_reported_and_braces_can_be_shown(league):
    league.write("content/a.md", '{{ chart("a") }}\n\n{{ b }}').refuses(
        "line 1", "line 3", r"\{{", command="build"
    )
    league.write("content/a.md", r"\{{ b }}").ok("build")
    assert "{{ b }}" in league.page("a.html")


@pytest.mark.parametrize(
    "top",
    [
        "---\nDraft: true\n---",
        '---\ndraft: "yes"\n---',
        "---\ndraft: 1\n---",
        "\n\n---\ndraft: true\n---",
        "\ufeff\ufeff---\ndraft: true\n---",
        '+++\ntitle = "Soon"\ndraft = true\n+++',
        "---\npublished: false\n---",
        "---\nstatus: draft\n---",
    ],
)
def test_every_way_to_say_draft_holds_it_back(league, top):
    league.write("content/soon.md", f"{top}\nSecret").ok("build", "--strict")
    assert [name for name, data in tree(league.site).items() if b"Secret" in data] == []


@pytest.mark.parametrize(
    ("top", "mention"),
    [
        ("---\ndarft: true\n---", "Did you mean draft?"),
        ("---\nis_draft: true\n---", "Did you mean draft?"),
        ("---\ntitel: Soon\n---", "Did you mean title?"),
        ("---\ndraft: maybe\n---", "true or false"),
        ("---\ndraft: true", "outside the front matter"),
        ("<!-- note -->\n---\ndraft: true\n---", "outside the front matter"),
        ('{\n"draft": true\n}', "outside the front matter"),
    ],
)
def test_a_doubtful_draft_stops_the_build(league, top, mention):
    league.write("content/soon.md", f"{top}\nSecret").refuses("soon.md", mention, command="build")


@pytest.mark.parametrize(
    ("line", "title"),
    [
        (r'title: "Up \ud83c\udfc9"', "Up 🏉"),
        ("title: !!timestamp Soon", "Soon"),
        ("title: No\ndate: 2025-13-45\ntags: [a]\nsubtitle: b\ndraft: false", "No"),
    ],
)
def test_odd_titles(league, line, title):
    league.write("content/a.md", f"---\n{line}\n---\nText").ok("build", "--strict")
    assert f">{title}</h1>" in league.page("a.html")


def test_an_image_that_only_drafts_use_is_not_published(league):
    for name in "my plan.png", "both.png", "soon/both.png", "spare.png", "paper.png":
        league.write(f"content/{name}", "x")
    images = "![](../my%20plan.png) ![](../both.png) <img src='both.png'> ![](/paper.png)"
    league.write("content/soon/a.md", f"---\ndraft: true\n---\n{images}")
    league.write("templates/extra.css", "body { background: url(../paper.png) }")
    league.write("content/b.md", '<img src="both.png">').ok("build")
    published = {name for name in tree(league.site) if name.endswith(".png")}
    assert published == {"both.png", "spare.png", "paper.png"}


EXTENDS = '{% extends "theme/base.html" %}'


@pytest.mark.parametrize(
    ("name", "template"),
    [
        ("base", "{% block footer %}<p>Mine</p>{% endblock %}"),
        ("home", "{% block footer %}<p>Mine</p>{% endblock %}"),
        *(
            ("base", EXTENDS + f"{{% block {block} %}}{tag}{{% endblock %}}")
            for block, tag in [
                ("head", "<script>count()"),
                ("head", "<style>p { color: red }"),
                ("head", "<title>Mine"),
                ("masthead", "<!-- to do"),
                ("masthead", "<textarea>"),
                ("opening", "<template>"),
                ("opening", '<a href="index.html>Home</a>'),
            ]
        ),
    ],
)
def test_a_template_that_loses_the_content_is_named(league, name, template):
    league.write(f"templates/{name}.html", template)
    league.refuses(f"templates/{name}.html", "extends", command="build")
    assert not league.site.exists()


def test_a_whole_page_of_ones_own_is_no_fault(league):
    league.write("templates/home.html", "<html><body>{{ leaderboard }}</body></html>")
    league.write("templates/base.html", EXTENDS + "{% block head %}<style></style>{% endblock %}")
    league.ok("build", "--strict")
    assert "<table" in league.page() and "sitegen-content" not in league.page("models/elo.html")
