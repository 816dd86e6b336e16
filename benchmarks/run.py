"""Time each command as a whole process, on simulated projects and on any real cases.

Usage: python benchmarks/run.py [--seed N] [--repeats N] [--only builds|commands] [SIZE ...]

Prints Markdown tables. Memory is the peak total over a command's processes, with shared pages
counted once, sampled in one more run. It needs Linux. Without ../shared, it leaves out plain.py
and the real cases.
"""

import argparse
import compileall
import gzip
import os
import random
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import pandas as pd
from projects import SIZES, write_project

REPOSITORY = Path(__file__).resolve().parents[1]
SHARED = REPOSITORY.parent / "shared"
PLAIN = SHARED / "bench/plain.py"
SITEGEN = [sys.executable, "-m", "sitegen"]
QUIET = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
IMPORTS = [sys.executable, "-c", "import pandas, altair, jinja2, typer, markdown"]
API = "import sitegen, sys; sitegen.load(sys.argv[1]).metrics(by=['competition', 'season'])"
Command = list[str | Path]
Reset = Callable[[], object]


def seconds(command: Command, reset: Reset = lambda: None) -> float:
    reset()
    start = time.perf_counter()
    subprocess.run(command, check=True, **QUIET)
    return time.perf_counter() - start


def megabytes(command: Command, reset: Reset) -> float:
    reset()
    process, peak = subprocess.Popen(command, **QUIET), 0
    while process.poll() is None:
        with suppress(OSError, IndexError):
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            rollups = (Path(f"/proc/{pid}/smaps_rollup") for pid in (process.pid, *children))
            peak = max(peak, sum(int(r.read_text().split("Pss:")[1].split()[0]) for r in rollups))
        time.sleep(0.02)
    return peak / 1024


def beside(baseline: Command, build: Callable[[], float]) -> tuple[float, list[float]]:
    """The baseline is paused now and then for a build, so that both meet the same load."""
    builds, total = [build()], 0.0
    process = subprocess.Popen(baseline, **QUIET)
    while process.returncode is None:
        start = time.perf_counter()
        with suppress(subprocess.TimeoutExpired):
            process.wait(2 * builds[0])
        total += time.perf_counter() - start
        process.send_signal(signal.SIGSTOP)
        builds.append(build())
        process.send_signal(signal.SIGCONT)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, baseline)
    return total, builds


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row("---", *["---:"] * (len(cells) - 1))


class Benchmark:
    def __init__(self, scratch: Path, repeats: int) -> None:
        self.out, self.repeats = scratch / "out", repeats

    def empty(self) -> None:
        shutil.rmtree(self.out, ignore_errors=True)

    def median(self, command: Command, reset: Reset = lambda: None) -> float:
        return statistics.median(seconds(command, reset) for _ in range(self.repeats))

    def build(self, project: Path) -> Command:
        return [*SITEGEN, "build", project, "--out", self.out]

    def builds(self, projects: dict[str, Path]) -> None:
        header(
            "size", "plain.py", "build", "times faster", "memory", "largest page", "largest file"
        )
        for size, project in projects.items():
            command = self.build(project)
            if PLAIN.exists() and size != "crowd":  # which has no target against it
                baseline = [sys.executable, PLAIN, project, self.out.with_name("plain")]
                plain, times = beside(baseline, lambda c=command: seconds(c, self.empty))
                took = statistics.median(times)
                cells = f"{plain:.1f} s", f"{took:.2f} s", f"{plain / took:.1f}"
            else:
                cells = "not run", f"{self.median(command, self.empty):.2f} s", ""
            memory = megabytes(command, self.empty)
            largest = (max(p.stat().st_size for p in self.out.rglob(g)) for g in ("*.html", "*.*"))
            row(size, *cells, f"{memory:.0f} MB", *(f"{n / 10**6:.2f} MB" for n in largest))

    def home_page(self, project: Path) -> None:
        seconds(self.build(project), self.empty)
        parts = (self.out / "index.html", *(self.out / "assets").iterdir())
        weight = sum(len(gzip.compress(path.read_bytes(), 6)) for path in parts)
        print(f"The home page of {project.name}, gzipped, with everything: {weight // 1000} KB.")

    def formats(self, project: Path) -> None:
        for suffix in "xlsx", "json":
            copy = project.with_name(suffix)
            for path in project.rglob("*.csv"):
                target = (copy / path.relative_to(project)).with_suffix(f".{suffix}")
                target.parent.mkdir(parents=True, exist_ok=True)
                if suffix == "xlsx":
                    pd.read_csv(path, parse_dates=["date"]).to_excel(target, index=False)
                else:
                    pd.read_csv(path).to_json(target, orient="records")
            took = self.median(self.build(copy), self.empty)
            print(f"A build of {project.name} from {suffix} files: {took:.2f} s.")

    def commands(self, projects: dict[str, Path]) -> None:
        names = "check", "score", "record", "predict", "init --from", "API", "archive a season"
        header("project", "build", *names)
        for name, project in projects.items():

            def copy(project: Path = project) -> None:
                self.empty()
                for path in filter(Path.is_file, project.rglob("*")):
                    target = self.out / path.relative_to(project)
                    target.parent.mkdir(parents=True, exist_ok=True)
                    path.copy(target)

            times = [None if name in SIZES else self.median(self.build(project), self.empty)]
            times += [self.median([*SITEGEN, one, project]) for one in ("check", "score")]
            times += [self.median([*SITEGEN, one, self.out], copy) for one in ("record", "predict")]
            init = [*SITEGEN, "init", self.out, "--from", project / "data"]
            times += (
                self.median(init, self.empty),
                self.median([sys.executable, "-c", API, project]),
            )
            scores = subprocess.check_output(
                [*SITEGEN, "score", project, "--format", "csv"],
                text=True,
                stderr=subprocess.DEVNULL,
            )
            _, _, competition, season, *_ = scores.splitlines()[-1].split(",")
            freeze = ["--competition", competition, "--season", season, "--unfinished"]
            has_scores = scores.count("\n") > 1
            times.append(
                self.median([*SITEGEN, "archive", self.out, *freeze], copy) if has_scores else None
            )
            row(name, *("" if took is None else f"{took:.1f} s" for took in times))


def main(scratch: Path, sizes: list[str], seed: int, repeats: int, only: str | None) -> None:
    compileall.compile_dir(REPOSITORY / "sitegen", quiet=1)  # as an installed package is
    benchmark, projects = Benchmark(scratch, repeats), {size: scratch / size for size in sizes}
    for size, project in projects.items():
        write_project(SIZES[size], project, seed)
    print(f"Seed {seed}, {len(os.sched_getaffinity(0))} cores, Python {sys.version.split()[0]}.")
    benchmark.home_page(projects.get("usual", projects[sizes[0]]))  # which caches the Vega bundle
    if only != "commands":
        print(f"sitegen --help: {benchmark.median([*SITEGEN, '--help']):.2f} s.")
        if small := projects.get("small"):
            both = [
                (seconds(IMPORTS), seconds(benchmark.build(small), benchmark.empty))
                for _ in range(7)
            ]
            imports, build = map(statistics.median, zip(*both, strict=True))
            print(
                f"The five imports: {imports:.2f} s; small takes {build / imports:.2f} times that."
            )
        benchmark.builds(projects)
    if only != "builds":
        real = [*sorted(SHARED.glob("cases/*/real-*")), *SHARED.glob("rugby")]
        real = [case for case in real if case.parent.name != "outlooks"]  # which have no matches
        benchmark.commands(projects | {case.name: case for case in real})
        if "usual" in projects:
            benchmark.formats(projects["usual"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=[*SIZES])
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=["builds", "commands"])
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), **vars(parser.parse_args()))
