"""Time each command as a whole process, beside the plain script that a forecaster would write.

Usage: python benchmarks/run.py [--seed N] [--repeats N] [--shared FOLDER] [SIZE ...]

Prints Markdown tables. Times are medians. Memory is the peak total over a command's processes,
with shared pages counted once, sampled in one more run. It needs Linux and the `test` extra.
"""

import argparse
import gzip
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import pandas as pd

SIZES = ["small", "usual", "wide", "large"]
SITEGEN = [sys.executable, "-m", "sitegen"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
Command = list[str | Path]


def seconds(command: Command, repeats: int, reset: Callable[[], object] = lambda: None) -> float:
    times = []
    for _ in range(repeats):
        reset()
        start = time.perf_counter()
        subprocess.run(command, check=True, **QUIET)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def megabytes(command: Command) -> float:
    process, peak = subprocess.Popen(command, **QUIET), 0
    while process.poll() is None:
        with suppress(OSError, IndexError):
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            rollups = (
                Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in (process.pid, *children)
            )
            peak = max(peak, sum(int(text.split("Pss:")[1].split()[0]) for text in rollups))
        time.sleep(0.02)
    return peak / 1024


def converted(project: Path, suffix: str) -> Path:
    copy = project.with_name(f"{project.name}-{suffix}")
    for path in project.rglob("*.csv"):
        target = (copy / path.relative_to(project)).with_suffix(f".{suffix}")
        target.parent.mkdir(parents=True, exist_ok=True)
        if suffix == "xlsx":
            pd.read_csv(path, parse_dates=["date"]).to_excel(target, index=False)
        else:
            pd.read_csv(path).to_json(target, orient="records")
    return copy


def writable_copy(project: Path, copy: Path) -> Path:
    shutil.rmtree(copy, ignore_errors=True)
    for path in filter(Path.is_file, project.rglob("*")):
        (target := copy / path.relative_to(project)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    return copy


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row("---", *["---:"] * (len(cells) - 1))


def main(shared: Path, sizes: list[str], seed: int, repeats: int, scratch: Path) -> None:
    out, copy = scratch / "out", scratch / "copy"

    def empty() -> None:
        shutil.rmtree(out, ignore_errors=True)

    def measured(command: Command, reset: Callable[[], object] = empty) -> tuple[float, str]:
        took = seconds(command, repeats, reset)
        reset()
        return took, f"{took:.2f} s, {megabytes(command):.0f} MB"

    def build(project: Path) -> tuple[float, str]:
        return measured([*SITEGEN, "build", project, "--out", out])

    projects = {size: scratch / size for size in sizes}
    for size, project in projects.items():
        subprocess.run(
            [sys.executable, shared / "bench/generate.py", size, project, str(seed)],
            check=True,
            **QUIET,
        )
    seconds([*SITEGEN, "build", projects[sizes[0]], "--out", out], 1)  # caches the Vega bundle
    imports = seconds([sys.executable, "-c", "import pandas, altair, jinja2, typer, markdown"], 5)
    print(f"Seed {seed}, {len(os.sched_getaffinity(0))} cores, Python {sys.version.split()[0]}.")
    print(f"Importing the five libraries: {imports:.2f} s.")
    print(f"sitegen --help: {seconds([*SITEGEN, '--help'], 5):.2f} s.")

    if "usual" in projects:
        build(projects["usual"])
        parts = (out / "index.html", *(out / "assets").iterdir())
        weight = sum(len(gzip.compress(path.read_bytes(), 6)) for path in parts)
        print(f"The home page of usual, gzipped, with everything: {weight / 1000:.0f} KB.")

    header("size", "plain.py", "build", "times faster", "from xlsx", "from JSON")
    for size, project in projects.items():
        plain = seconds([sys.executable, shared / "bench/plain.py", project, out], 1, empty)
        took, cell = build(project)
        others = (build(converted(project, suffix))[1] for suffix in ("xlsx", "json"))
        row(size, f"{plain:.1f} s", cell, f"{plain / took:.1f}", *others)

    projects |= {case.name: case for case in sorted(shared.glob("cases/*/real-*"))} | {
        "rugby": shared / "rugby"
    }
    header("project", "build", "check", "score", "predict", "archive of one season")
    for name, project in projects.items():
        cells = ["" if name in sizes else build(project)[1]]
        cells += [measured([*SITEGEN, command, project])[1] for command in ("check", "score")]

        def fresh(project: Path = project) -> None:
            writable_copy(project, copy)

        cells.append(measured([*SITEGEN, "predict", copy], fresh)[1])
        scores = subprocess.run(
            [*SITEGEN, "score", project, "--format", "csv"], capture_output=True, text=True
        )
        _, _, competition, season, *_ = scores.stdout.splitlines()[-1].split(",")
        freeze = [
            *SITEGEN,
            "archive",
            copy,
            "--competition",
            competition,
            "--season",
            season,
            "--unfinished",
        ]
        row(name, *cells, "" if season == "season" else measured(freeze, fresh)[1])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=SIZES)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--shared", type=Path, default=Path(__file__).resolve().parents[2] / "shared"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        main(arguments.shared, arguments.sizes, arguments.seed, arguments.repeats, Path(folder))
