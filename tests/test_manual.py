"""The manual says what the product does."""

import re
from collections import defaultdict

import pytest
from support import REPOSITORY, run

import sitegen
from sitegen.website.layout import Layout

PAGES = [REPOSITORY / "README.md", REPOSITORY / "CHANGELOG.md", *REPOSITORY.glob("docs/*.md")]


def page(name):
    return (REPOSITORY / name).read_text(encoding="utf-8")


def test_the_readmes_log_becomes_a_site(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log, session = re.findall(r"```(?:csv|console)\n(.*?)```", page("README.md"), re.DOTALL)
    (tmp_path / "tips.csv").write_text(log)
    for command, *lines in map(str.splitlines, session.split("$ sitegen ")[1:]):
        assert set(lines) <= set(run(*command.split()).err.splitlines())
    assert (tmp_path / "my-site/site/index.html").exists()


def test_the_worked_example_of_matching(project):
    example = page("docs/matching.md").partition("## A worked example")[2].partition("##")[0]
    project.write("data/results.csv", re.search(r"```csv\n(.*?)```", example, re.DOTALL)[1])
    rows = re.findall(r"\| `(.*?)` \| ([\d.]+) \| (\w+) \|", example)
    assert len(rows) == 5
    for match, chance, outcome in rows:
        project.write("data/tips.csv", f"date,home,away,home_prob\n{match},{chance}")
        assert project.counts() == {outcome: 1}


def test_each_templates_variables_are_listed(tmp_path, monkeypatch):
    given, render = defaultdict(set), Layout.render

    def noting(self, template, page, root=None, **context):
        given[template].update(context)
        return render(self, template, page, root, **context)

    monkeypatch.setattr(Layout, "render", noting)
    sitegen.load(REPOSITORY).build(tmp_path / "site")
    rows = re.findall(r"^\| `(\w+\.html)` \|.*?\|(.*)\|$", page("docs/theming.md"), re.MULTILINE)
    listed = {name: set(re.findall(r"`(\w+)`", variables)) for name, variables in rows}
    for name in "home.html", "level.html", "competition.html", "season.html", "target.html":
        listed[name] |= listed["standings.html"]
    assert given == {name: listed[name] for name in given}


@pytest.mark.parametrize("path", sorted(PAGES), ids=lambda path: path.name)
def test_every_link_leads_somewhere(path):
    text = re.sub(r"(?s)```.*?```|`\[.*?\)`", "", path.read_text(encoding="utf-8"))
    for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", text):
        target = path.parent / name if name else path
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
