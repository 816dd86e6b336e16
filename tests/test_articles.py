"""What an author writes comes out as they meant it, or they are told why not."""

import re

import pytest
from support import tree, words

from sitegen.website.formulas import FORMULA, to_mathml


def article(project, source, name="a"):
    project.write(f"content/{name}.md", source).ok("build", "--strict")
    return project.page(f"{name}.html").partition('<div class="prose">')[2].partition("</main>")[0]


def test_html_links_are_rewritten_and_copied_as_markdown_ones_are(league):
    league.write("content/notes/rules.pdf", "x").write("content/crest.png", "x")
    source = (
        "<a href='rules.pdf?page=2#top'>Rules</a> <a href=../models/elo.md>elo</a> "
        '[pair](/scoring.html?a=1&b=2#naive)\n\n<p><img src="../crest.png"></p>'
    )
    assert re.findall(r'(?:href|src)="(.*?)"', article(league, source, "notes/a")) == [
        "../notes/rules.pdf?page=2#top",
        "../models/elo.html",
        "../scoring.html?a=1&amp;b=2#naive",
        "../crest.png",
    ]
    assert (league.site / "notes/rules.pdf").exists()


def test_letter_case_and_unicode_form_are_mended(league):
    league.write("content/Cafe\u0301.PNG", "x").write("content/Other.md", "Words")
    page = article(league, "![](caf\u00e9.png) [other](other.MD)")
    assert re.findall(r'(?:href|src)="(.*?)"', page) == ["Cafe%CC%81.PNG", "other.html"]


@pytest.mark.parametrize(
    ("link", "mention"),
    [
        ("[a](gone.md)", "gone.md, which is not published"),
        ('<a href="models/ello.html">a</a>', '"models/elo.html"'),
        ('<img src="gone.png">', "gone.png"),
        ("[a](draft.md)", "draft.md, which is not published"),
        ("[a](scoring.html#naif)", "no such anchor"),
    ],
)
def test_a_dead_link_fails_a_strict_build(league, link, mention):
    league.write("content/draft.md", "---\ndraft: true\n---\n").write("content/a.md", link)
    league.refuses("content/a.md", mention, command="build", options=["--strict"])


@pytest.mark.parametrize(
    "source",
    [
        "<figure><figcaption>Got %s</figcaption></figure>",
        "<div>Got %s</div>",
        "<details>\n<summary>Got %s</summary>\n\nMore\n</details>",
        "<details>\n<figure><b>Look:</b> Got %s</figure>\n\nMore\n</details>",
        "## Got %s",
    ],
)
def test_an_embed_works_inside_html_and_headings(league, source):
    assert "Got 70.0%" in words(article(league, source % '{{ figure("accuracy") }}'))


@pytest.mark.parametrize(
    "top",
    [
        '# *Got* `{{ x }}` {{ figure("accuracy") }}',
        "---\ntitle: 'Got \\{{ x }} {{ figure(\"accuracy\") }}'\n---",
    ],
)
def test_a_title_is_plain_text_with_its_figures(league, top):
    article(league, f"{top}\n\nText")
    page = league.page("a.html")
    assert "<title>Got {{ x }} 70.0% ·" in page and 'aria-current="true">Got {{ x }} 70.0%<' in page


def test_formulas_become_mathml(league):
    page = article(league, "So $p_i^2 < 1$.\n\n$$\\frac{a}{b}$$\n\n`$x$` and \\$y\\$")
    assert '<math display="inline"><mrow><msubsup><mi>p</mi><mi>i</mi><mn>2</mn>' in page
    assert '<math display="block"><mrow><mfrac>' in page and "<mo>&lt;</mo>" in page
    assert "<code>$x$</code> and $y$" in page and page.count("<math") == 2


@pytest.mark.parametrize(
    "text",
    ["It won $5 and lost $10.", "From $5-$10.", "A$5 or US$6", "Bet $20, win 30$", "$1.50/$2.40"],
)
def test_prices_are_not_formulas(league, text):
    assert words(article(league, text)) == text


@pytest.mark.parametrize(
    ("source", "html"),
    [
        ("- a\n  - b\n- c", "<ul><li>a<ul><li>b</li></ul></li><li>c</li></ul>"),
        ("- a\n    - b", "<ul><li>a<ul><li>b</li></ul></li></ul>"),
        ("Picks:\n- *a*\n- b", "<p>Picks:</p><ul><li><em>a</em></li><li>b</li></ul>"),
        ("3. a\n   - b\n\nEnd", '<ol start="3"><li>a<ul><li>b</li></ul></li></ol><p>End</p>'),
        ("- a\n\n- b", "<ul><li><p>a</p></li><li><p>b</p></li></ul>"),
        ("1. a\n\n   more\n2. b", "<ol><li><p>a</p><p>more</p></li><li><p>b</p></li></ol>"),
        ("- a\non\n- b\n1. c", "<ul><li>aon</li><li>b</li></ul><ol><li>c</li></ol>"),
        ("- a\n  - b\n\n  - c", "<ul><li>a<ul><li><p>b</p></li><li><p>c</p></li></ul></li></ul>"),
        ("- a\n* * *\n- b", "<ul><li>a</li></ul><hr><ul><li>b</li></ul>"),
        ("It was\n2024. A year.", "<p>It was2024. A year.</p>"),
    ],
)
def test_lists_come_out_as_on_github(league, source, html):
    assert article(league, source).replace("\n", "") == f"{html}</div>"


@pytest.mark.parametrize("address", ["paper.png", "../paper.png", "'/paper.png'"])
def test_an_address_in_extra_css_starts_at_content(league, address):
    league.write("content/paper.png", "x")
    league.write("templates/extra.css", f"body {{ background: url({address}) }}").ok(
        "build", "--strict"
    )
    assert next(league.site.glob("assets/style.*")).read_text().endswith('url("../paper.png") }')


def test_markdown_among_the_archives_is_not_dropped_silently(league):
    league.write("content/archive/notes.md", "Words")
    league.refuses("archive/notes.md is not published", command="build", options=["--strict"])


def test_the_404_page_has_the_logo_and_footer_with_no_url(league):
    league.write("content/logo.svg", "<svg/>").settings(
        'logo = "content/logo.svg"\nfooter = "By us"'
    )
    league.ok("build")
    page = league.page("404.html")
    assert 'src="data:image/svg+xml;base64,PHN2Zy8+"' in page and "By us" in page
    assert re.findall(r'href="([^#d].*?)"', page) == []


def test_aligned_formulas_have_rows(league):
    page = article(league, r"$$\begin{aligned} a &= b \\ c &= d \end{aligned}$$")
    assert page.count("<mtr>") == 2 and "&amp;" not in page


@pytest.mark.parametrize(
    "source",
    [
        "<!-- SECRET -->\n# Title\n\nWords",
        "Words <!-- SECRET\n\n[SECRET](private.pdf) ![](private.png) {{ nonsense }} -->",
        "- Words\n\n    <!-- SECRET -->",
        "<div>\n\n    <!-- SECRET -->\n\nWords</div>",
        "# Title <!-- SECRET -->\n\nIt`s\n\n<!-- SECRET -->Words`",
    ],
)
def test_a_comment_is_never_published(league, source):
    league.write("content/private.pdf", "SECRET")
    league.write("content/private.png", "SECRET" * ("png" in source))
    assert "Words" in article(league, source)
    assert [name for name, content in tree(league.site).items() if b"SECRET" in content] == []


@pytest.mark.parametrize("code", ["`{}`", "```\n{}\n```", "Such as:\n\n    {}"])
def test_a_comment_that_is_shown_as_code_stays(league, code):
    assert "&lt;!-- x --&gt;" in article(league, code.format("<!-- x -->"))


def test_a_comment_that_is_not_closed_is_an_error(league):
    league.write("content/a.md", "Words <!-- to do").refuses(
        "a.md", "never closed", command="build"
    )


@pytest.mark.parametrize(
    ("latex", "mathml"),
    [
        (r"\mathbf{x1}", "<mi>\U0001d431</mi><mn>\U0001d7cf</mn>"),
        (r"\boldsymbol{\beta}", "<mi>\U0001d737</mi>"),
        (r"\mathbb{RE}", "<mi>\u211d</mi><mi>\U0001d53c</mi>"),
        (r"\textbf{no}", '<mtext style="font-weight:bold">no</mtext>'),
        (r"\boxed{x}", '<mrow style="border:0.06em solid;padding:0.25em">'),
        (r"\overline{xy}", '<mrow style="border-top:0.06em solid;'),
        (r"a\!b", '<mspace style="margin-left:-0.167em">'),
        (r"a \\ b", "<mtr><mtd><mi>a</mi></mtd></mtr><mtr><mtd><mi>b</mi></mtd></mtr>"),
        (r"\begin{array}{l|r} a & b \end{array}", "border-left:0.06em solid;text-align:right"),
    ],
)
def test_formulas_keep_to_mathml_core(latex, mathml):
    written = to_mathml(re.match(FORMULA, f"$${latex}$$"))
    assert mathml in written
    assert not re.search("menclose|mathvariant|linebreak|mathspace|columnalign|lines=", written)
