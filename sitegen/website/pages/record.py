"""The record's page and files, and the download of the upcoming forecasts."""

import json
from collections.abc import Iterator

from sitegen.basics.wording import counted, spoken_time
from sitegen.figures.boards import MODEL
from sitegen.figures.data import Cell, Download, Row, Table, column, count
from sitegen.figures.upcoming import Upcoming
from sitegen.reading.dates import clock_seconds
from sitegen.reading.stored import record_format
from sitegen.website.layout import RECORD, Layout, Page
from sitegen.website.output import File


def pages(layout: Layout) -> Iterator[File]:
    if RECORD not in layout.navigation:
        return
    dataset, files = layout.site.analysis.dataset, []
    for file in reversed(dataset.record):
        path = f"{record_format.SITE_FOLDER}/{file.path.name}"
        content = file.published()
        time = file.time
        yield path, content
        when = spoken_time(clock_seconds(time))
        link = Download(path, f"record-{file.path.name}")
        files.append(
            Row([Cell(when, value=time.timestamp(), link=link), count(content.count(b"\n") - 1)])
        )
    if dataset.amendments:
        yield (
            record_format.AMENDMENTS,
            json.dumps([one.model_dump() for one in dataset.amendments], indent=1),
        )
    of_every_model = Upcoming(layout.site.of_every_model.labels, layout.forecasts)
    yield "data/upcoming.csv", layout.files.download(of_every_model.rows)
    finding, models = "No forecast on record has a result yet.", []
    if (outlooks := layout.site.outlooks) and (recorded := outlooks.forecasts["recorded"].sum()):
        finding = f"On record while their question was open: {counted(recorded, 'outlook')}."
    if layout.site.analysis.samples:
        view = layout.view()
        counts = {
            m: (view.standings.marks[m].recorded, view.summary[m].n) for m in view.standings.order
        }
        models = [
            Row([view.labels.model(model), Cell(f"{own:,} of {n:,}", value=own / n)])
            for model, (own, n) in counts.items()
        ]
        if recorded := sum(own for own, _ in counts.values()):
            finding = (
                f"On record before the match: {recorded:,} of "
                f"{counted(len(view.sample), 'scored forecast')}."
            )
    yield layout.render(
        "record.html",
        Page(RECORD.path, "The record", finding, has_charts=False),
        models=Table("On record, by model", [MODEL, column("On record before the match")], models),
        files=Table(
            "The record's files",
            [column("Recorded (CSV)", words=True), column("Forecasts")],
            files,
            has_filter=True,
        ),
    )
