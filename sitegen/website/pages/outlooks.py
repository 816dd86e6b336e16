"""A page for each question of the outlooks, and the list of them."""

from collections.abc import Iterator

from sitegen.website.layout import OUTLOOKS, Layout, Page
from sitegen.website.output import File


def pages(layout: Layout) -> Iterator[File]:
    if not (questions := layout.site.questions):
        return
    page = Page(OUTLOOKS.path, OUTLOOKS.label, questions.finding, has_charts=False)
    yield layout.render("outlooks.html", page, listing=questions.table(only_leaders=True))
    for question in questions.each:
        path = layout.site.question_paths[question.key]
        page = Page(path, question.title, question.finding, [OUTLOOKS])
        yield layout.render("outlook.html", page, question=question, detail=question.detail)
