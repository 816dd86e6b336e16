"""A file as people save it gives the same result as a clean one, or a message with the cause."""

import io
import json
import re
import sqlite3
import zipfile
from contextlib import closing

import openpyxl
import pandas as pd
import pyarrow.parquet
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from support import PREDICTIONS, RESULTS, Project, tree

from sitegen.basics import limits

GAMES = (
    pd.read_csv(io.StringIO(RESULTS))
    .merge(pd.read_csv(io.StringIO(PREDICTIONS)))
    .replace("Bay Cup", "Coupe Élite")
)
CLEAN = GAMES.to_csv(index=False)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("clean")).write("data/games.csv", CLEAN).export()


def dated(format):
    return GAMES.assign(date=pd.to_datetime(GAMES["date"]).dt.strftime(format)).to_csv(index=False)


def workbook(change=lambda sheet: None, frame=GAMES):
    book = openpyxl.Workbook()
    book.active.append(list(frame))
    for row in frame.assign(date=pd.to_datetime(frame["date"])).itertuples(index=False):
        book.active.append(list(row))
    change(book.active)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def opendocument(frame):
    frame.to_excel(saved := io.BytesIO(), engine="odf", index=False)
    return saved.getvalue()


def old_excel(frame):
    sheet = (book := xlwt.Workbook()).add_sheet("Games")
    for row, cells in enumerate([list(frame), *frame.to_numpy().tolist()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def endless_opendocument():
    package, data = zipfile.ZipFile(io.BytesIO(opendocument(GAMES))), io.BytesIO()
    repeated = b'<table:table-row table:number-rows-repeated="900000">'
    with zipfile.ZipFile(data, "w") as out:
        for name in package.namelist():
            out.writestr(name, package.read(name).replace(b"<table:table-row>", repeated))
    return data.getvalue()


HEADER, *LINES = CLEAN.splitlines()
NESTED = [
    {
        **{k: v for k, v in row.items() if k not in ("home", "away")},
        "home": {"team": row["home"]},
        "away": {"team": row["away"]},
    }
    for row in GAMES.to_dict("records")
]
SAVED = {
    "semicolons and decimal commas.csv": GAMES.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas.csv": GAMES.to_csv(index=False, decimal=","),
    "tabs.TSV": GAMES.to_csv(index=False, sep="\t"),
    "windows.csv": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "utf-16.csv": CLEAN.encode("utf-16"),
    "mark.csv": CLEAN.encode("utf-8-sig"),
    "old mac.csv": CLEAN.replace("\n", "\r"),
    "decomposed.csv": CLEAN.replace("É", "E\u0301"),
    "minus.csv": CLEAN.replace(",-", ",−"),
    "title rows.csv": f"sep=,\nTips; all of them\n\nSeason,2025\n{CLEAN}",
    "empty rows.csv": CLEAN.replace("\n", "\n\n,,,\n"),
    "trailing separators.csv": CLEAN.replace("\n", ",,\n"),
    "ragged.csv": "\n".join([HEADER + ",note,more", LINES[0] + ",wet", *LINES[1:]]),
    "totals.csv": CLEAN + "Total,,,,,,97,87,,2.8,9\n",
    "two files pasted.csv": "\n".join([HEADER, *LINES[:2], HEADER, *LINES[2:]]),
    "a second header.csv": GAMES[:2].to_csv(index=False)
    + "\nWeek 2\n"
    + GAMES[2:].iloc[:, ::-1].rename(columns=str.title).to_csv(index=False),
    "utc midnights.csv": dated("%Y-%m-%dT00:00:00.000Z"),
    "spaces.csv": CLEAN.replace(",", " , "),
    "headers.csv": CLEAN.replace("home,away", "Home Team,AWAY-TEAM").replace(
        "home_prob", "Home Prob"
    ),
    "percent signs.csv": GAMES.assign(
        home_prob=[f"{p * 100:.0f} %" for p in GAMES["home_prob"]]
    ).to_csv(index=False),
    "whole numbers with points.csv": GAMES.astype({"season": float, "round": float}).to_csv(
        index=False
    ),
    "day first.csv": dated("%d/%m/%Y"),
    "month first.csv": dated("%m/%d/%y"),
    "dots.csv": dated("%d.%m.%Y"),
    "month names.csv": dated("%d-%b-%y"),
    "long dates.csv": dated("%A, %B %d, %Y"),
    "midnights.csv": dated("%Y-%m-%d 00:00:00"),
    "serial numbers.csv": GAMES.assign(date=[45752, 45753, 45759, 45760, 45766]).to_csv(
        index=False
    ),
    "workbook.xlsx": workbook(lambda sheet: sheet.insert_rows(1, 2)),
    "merged cells.xlsx": workbook(lambda sheet: sheet.merge_cells("B2:B6")),
    "opendocument.ods": opendocument(GAMES),
    "old excel.xls": old_excel(GAMES),
    "lines.jsonl": GAMES.to_json(orient="records", lines=True).replace("\n", "\r\n\n"),
    "array.json": GAMES.to_json(orient="records"),
    "wrapped.json": json.dumps({"count": 5, "errors": [], "games": GAMES.to_dict("records")}),
    "table.parquet": GAMES.assign(date=pd.to_datetime(GAMES["date"]))
    .astype({"home_prob": "float32"})
    .to_parquet(),
}


@pytest.mark.parametrize("name", SAVED)
def test_same_result_as_a_clean_file(project, expected, name):
    assert project.write(f"data/{name}", SAVED[name]).export() == expected


def test_one_typographic_minus_does_not_turn_utf_8_into_windows_1252(project):
    project.write(
        "data/a.csv", "date,home,away,actual_margin,predicted_margin\n2025-04-05,A,B,3,−1.0\n"
    )
    assert project.metrics("Model")["bias"] == -4


@pytest.mark.parametrize("name", ["a.json", "a.parquet"])
def test_nested_fields(project, expected, name):
    project.write(
        f"data/{name}",
        json.dumps(NESTED) if name == "a.json" else pd.DataFrame(NESTED).to_parquet(),
    )
    project.settings(
        '[[sources]]\nfiles = "data/*"\ncolumns = { home = "home.team", away = "away.team" }'
    )
    assert project.export() == expected


def test_a_named_sheet(project, expected):
    project.write("data/a.xlsx", workbook(lambda sheet: sheet.parent.create_sheet("Notes", 0)))
    assert project.export() == expected
    assert (
        project.settings('[[sources]]\nfiles = "data/a.xlsx"\nsheet = "sheet"').export() == expected
    )
    project.settings('[[sources]]\nfiles = "data/a.xlsx"\nsheet = "Tips"').refuses(
        "no sheet", "Notes"
    )


def test_files_that_are_not_read(project, expected):
    for name in "games.csv", "empty.csv", "header.csv", "empty.json":
        project.write(
            f"data/{name}",
            {"games.csv": CLEAN, "header.csv": "a,b\n", "empty.json": "[]"}.get(name, ""),
        )
    for name in (
        ".hidden.csv",
        "~$games.xlsx",
        "lineups/a.csv",
        "notes.csv",
        "old/a.csv",
        "README.md",
    ):
        project.write(f"data/{name}", "x,y\n1,2\n")
    assert project.settings('ignore = ["data/notes.csv", "data/old"]').export() == expected
    assert "old.numbers was not read" in project.write("data/old.numbers", "x").ok("check").err


def zipped(size):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("xl/worksheets/sheet1.xml", b" " * size)
    return data.getvalue()


REFUSED = {
    "unknown.csv": ("alpha,beta\n1,2\n", "no usable header", "alpha, beta"),
    "no forecast.csv": (
        "date,home,away,model,chance\n2025-04-05,A,B,elo,0.5\n",
        "no prediction column",
        "chance",
    ),
    "bare.csv": (
        "date,home,away,spread\n2025-04-05,A,B,3\n",
        "predicted_margin",
        "home_spread",
        "actual_margin",
    ),
    "twice.csv": ("date,home,home_team,away\n2025-04-05,A,C,B\n", "could each be home"),
    "open quote.csv": (CLEAN.replace("Seals,Terns", '"Seals,Terns'), "row 3", "quotation mark"),
    "split decimals.csv": (CLEAN.replace("0.7,", "0,7,"), "row 2", "decimal comma"),
    "split before a blank.csv": (
        "date,home,away,predicted_margin,notes\n2025-04-05,A,B,-5,9,\n",
        "-5,9",
        "decimal comma",
    ),
    "split in a short row.csv": ("date,home,away,home_prob,notes\n2025-04-05,A,B,0,64\n", "0,64"),
    "renamed.csv": (workbook(), "workbook"),
    "error cell.xlsx": (workbook(lambda sheet: sheet.cell(3, 10, "#DIV/0!")), "row 3", "#DIV/0!"),
    "formula.xlsx": (workbook(lambda sheet: sheet.cell(3, 10, "=1/2")), "row 3", "no saved value"),
    "far cell.xlsx": (workbook(lambda sheet: sheet.cell(900_000, 900, "x")), "over the limit"),
    "endless.ods": (endless_opendocument(), "rows, over the limit"),
    "broken.jsonl": ('{"home": "A"}\n\n{"home": }\n', "line 3"),
    "long.jsonl": ("{}\n" * 1_100_000, "rows, over the limit"),
    "broken.xlsx": ("not a zip", "cannot be opened"),
    "broken.parquet": ("PAR1", "Parquet"),
    "broken.json": ('[{"home": }]', "line 1"),
    "two arrays.json": ('{"a": [{"x": 1}], "b": [{"x": 2}]}', "2 arrays"),
    "deep.json": ("[" * 100_000, "nested deeper"),
    "deep record.json": ("[" + '{"a":' * 30 + "1" + "}" * 30 + "]", "nested deeper"),
    "wide.csv": ("date,home,away" + ",x" * 2000 + "\n1\n", "columns, over the limit"),
    "long.csv": ("date,home,away\n" + "\n" * 1_100_000, "rows, over the limit"),
    "long name.csv": (CLEAN.replace("Otters", "O" * 300), "200 characters"),
    "models.csv": (
        "date,home,away,model,pick\n" + "".join(f"2025-04-05,A,B,m{n},A\n" for n in range(201)),
        "201 models",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused_with_the_cause(project, name):
    content, *mentions = REFUSED[name]
    project.write(f"data/{name}", content).refuses(*mentions)


def test_size_limits(project, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 2**20)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 2**20)
    project.write("data/big.csv", b"x" * 2**21).write("data/bomb.xlsx", zipped(2**21))
    project.refuses("big.csv: it is 2 MB", "bomb.xlsx: it unpacks to 2 MB")


CELLS = st.sampled_from(
    [
        "",
        " ",
        "NA",
        "0",
        "1",
        "0.5",
        "-3",
        "1e999",
        "64%",
        "%",
        "2025-04-05",
        "2025-04-06 15:00",
        "2025-04-05T15:00+02:00",
        "5/4/25",
        "31/02/2025",
        "9999-12-31",
        "A",
        "B",
        "a ",
        "true",
        "\0",
        "=1",
        "٣",
        "²",
        "2.5",
    ]
)
COLUMNS = (
    "date competition level season round match_id neutral home_score away_score actual_margin "
    "outcome model version predicted_at pick hindsight backtest home_prob draw_prob away_prob "
    "home_odds away_odds home_moneyline away_moneyline predicted_margin home_spread "
    "doubleheader_game"
)


def ends_in_a_result_or_a_message(project):
    done = project.run("score")
    assert (done.status, bool(done.out)) == (0, True) or (
        done.status == 1 and "error: " in done.err
    )


@given(
    st.lists(
        st.tuples(st.integers(0, 4), st.sampled_from([*COLUMNS.split(), "home", "away"]), CELLS),
        max_size=5,
    )
)
def test_any_cells(tmp_path_factory, edits):
    table = GAMES.astype(object)
    for row, column, cell in edits:
        table[column] = [
            cell if at == row else old for at, old in enumerate(table.get(column, [""] * 5))
        ]
    ends_in_a_result_or_a_message(
        Project(tmp_path_factory.mktemp("cells")).write("data/a.csv", table)
    )


@given(
    st.sampled_from(["windows.csv", "utf-16.csv", "workbook.xlsx", "array.json", "table.parquet"]),
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 9), st.binary(max_size=3)), min_size=1, max_size=3
    ),
)
def test_any_damage(tmp_path_factory, name, cuts):
    data = SAVED[name].encode() if isinstance(SAVED[name], str) else SAVED[name]
    for share, length, new in cuts:
        at = int(share * len(data))
        data = data[:at] + new + data[at + length :]
    ends_in_a_result_or_a_message(
        Project(tmp_path_factory.mktemp("damage")).write(f"data/{name}", data)
    )


def test_two_sheets_of_one_workbook(project):
    with pd.ExcelWriter(saved := io.BytesIO()) as book:
        for name, text in ("Tips", PREDICTIONS), ("Scores", RESULTS):
            pd.read_csv(io.StringIO(text)).to_excel(book, sheet_name=name, index=False)
    assert '"Scores" went unread' in project.write("data/a.xlsx", saved.getvalue()).ok("check").err
    sources = (
        f'[[sources]]\nfiles = "data/a.xlsx"\nsheet = "{name}"\n' for name in ("Tips", "Scores")
    )
    assert project.settings("".join(sources)).counts() == {"scored": 5}
    project.ok("check", "--strict")


def test_a_hidden_sheet_then_a_sheet_a_week(project, expected):
    with pd.ExcelWriter(saved := io.BytesIO(), engine="openpyxl") as book:
        GAMES.assign(home_prob=0.99).to_excel(book, sheet_name="Old", index=False)
        # The first week's dates could be month-first, but the second week's settle it.
        dated = GAMES.assign(date=pd.to_datetime(GAMES["date"]).dt.strftime("%d/%m/%Y"))
        dated[:2].to_excel(book, sheet_name="Week 1", index=False)
        dated[2:].iloc[:, ::-1].to_excel(book, sheet_name="Week 2", index=False)
        book.sheets["Old"].sheet_state = "hidden"
        book.book.active = 1
    assert project.write("data/a.xlsx", saved.getvalue()).export() == expected
    assert "data/a.xlsx [Week 2]" in project.ok("check", "--strict").out


def by_script(values):
    with pd.ExcelWriter(saved := io.BytesIO(), engine="xlsxwriter") as book:
        GAMES.to_excel(book, sheet_name="Tips", index=False)
        for row, value in enumerate(values, 1):
            book.sheets["Tips"].write_formula(row, 10, "=A1", value=value)
    return saved.getvalue()


def test_formulas_that_a_script_wrote(project):
    project.write("data/a.xlsx", by_script([0] * 5)).refuses("row 2", "never calculated")
    project.write("data/a.xlsx", by_script([0, 1, 2, 3, 4]))
    assert project.scored()["predicted_margin"].tolist() == [0, 1, 2, 3, 4]


def test_a_date_cell_far_out_of_range(project, capfd):
    project.write("data/a.xlsx", workbook(lambda sheet: sheet.cell(3, 1, -1e18)))
    project.refuses("row 3", "is not a date")
    assert "panicked" not in capfd.readouterr().err


@pytest.mark.parametrize(
    ("name", "content", "is_named"),
    [
        ("tips.txt", CLEAN, True),
        ("tips", CLEAN.replace(",", "|"), True),
        ("tips.csv.gz", "x", True),
        ("notes.txt", "Results, mostly, from the league.\nAsk about round 3.\n", False),
    ],
)
def test_unread_tables_are_named(league, name, content, is_named):
    said = league.write(f"data/{name}", content).ok("check").err
    assert (f"data/{name} was not read" in said) == is_named


def test_a_database_is_read_by_its_table_and_left_as_it_was(project, expected):
    project.write("data/log.db", "")
    database = sqlite3.connect(project.folder / "data/log.db")
    database.execute("PRAGMA journal_mode = WAL")  # the rows stay in the log while it is open
    GAMES.to_sql('the "games"', database, index=False)
    database.execute("CREATE TABLE users (email)")
    before = tree(project.folder / "data")
    assert "log.db was not read" in project.ok("check").err
    project.settings('[[sources]]\nfiles = "data/log.db"').refuses("`table`", "users")
    project.settings("[[sources]]\nfiles = 'data/log.db'\ntable = 'the \"games\"'")
    assert (project.export(), tree(project.folder / "data")) == (expected, before)
    database.close()


def test_rows_that_were_never_committed_are_not_read(project, expected):
    project.settings('[[sources]]\nfiles = "data/log.db"\ntable = "games"').write("data/log.db", "")
    with closing(sqlite3.connect(project.folder / "data/log.db")) as database:
        GAMES.to_sql("games", database, index=False)
        database.execute("PRAGMA cache_size = 1")  # so that the change spills into the file
        database.execute("UPDATE games SET home_prob = 0.01")
        database.execute("CREATE TABLE filler AS SELECT zeroblob(1000000)")
        before = tree(project.folder / "data")
        assert "log.db-journal" in before
        assert (project.export(), tree(project.folder / "data")) == (expected, before)


def test_parquet_with_binary_columns(project, expected):
    table = pyarrow.Table.from_pandas(GAMES)
    raw = [bytes([255, number] * 8) for number in range(len(GAMES))]
    table = table.append_column("hash", [raw])
    table = table.append_column("match_id", pyarrow.array(raw, pyarrow.uuid()))
    pyarrow.parquet.write_table(table, saved := io.BytesIO())
    assert project.write("data/a.parquet", saved.getvalue()).export() == expected
    assert project.scored()["match_id"][0] == "ff00ff00-ff00-ff00-ff00-ff00ff00ff00"


@pytest.mark.parametrize(
    ("cell", "is_refused"),
    [
        ('<table:table-cell table:formula="of:=IF(1>0;0.7)"/>', True),
        ('<table:table-cell table:formula="of:=0.7" office:value-type="float"/>', True),
        ('<table:table-cell table:formula="of:=T(1)"><text:p/></table:table-cell>', False),
    ],
)
def test_an_opendocument_formula_with_no_value(project, cell, is_refused):
    package = zipfile.ZipFile(io.BytesIO(opendocument(GAMES)))
    first_chance = rb'<table:table-cell [^>]*office:value="0.7".*?</table:table-cell>'
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as changed:
        for name in package.namelist():
            changed.writestr(name, re.sub(first_chance, cell.encode(), package.read(name)))
    project.write("data/a.ods", saved.getvalue())
    if is_refused:
        project.refuses("row 2", "home_prob", "never calculated")
    else:
        assert project.metrics()["n_prob"] == 4


def test_records_inside_other_records(project, expected):
    days = {
        day: {"games": rows.drop(columns="date").to_dict("records")}
        for day, rows in GAMES.groupby("date")
    }
    project.write("data/a.json", json.dumps({"summary": [{"n": 5}], "days": days}))
    source = '[[sources]]\nfiles = "data/a.json"\ncolumns = {{ date = "key" }}\ntable = "{}"'
    project.settings(source.format("games")).refuses('"days.*.games"')
    assert project.settings(source.format("days.*.games")).export() == expected
