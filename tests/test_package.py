import ast
import os
import subprocess
import sys
import zipfile

from support import REPOSITORY, SITEGEN, tree

STAGES = [
    "reading",
    "matching",
    "scoring",
    "reporting",
    "charts",
    "website",
    "publishing",
    "starter",
    "ratings",
]


def test_a_wheel_works_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=REPOSITORY,
        check=True,
        capture_output=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "installed")
    (tmp_path / "installed/sitegen/theme/extra.css").write_text("/* from the wheel */")
    for command in "init", "build":
        subprocess.run(
            [*SITEGEN, command, "new"],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(tmp_path / "installed")},
            check=True,
        )
    assert b"from the wheel" in next(tmp_path.glob("new/site/assets/style.*")).read_bytes()


def test_no_stage_imports_a_later_one():
    for at, stage in enumerate(STAGES):
        for path in (REPOSITORY / "sitegen" / stage).rglob("*.py"):
            nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            imported = {
                node.module.split(".")[1]
                for node in nodes
                if isinstance(node, ast.ImportFrom) and node.module.startswith("sitegen.")
            }
            assert imported.isdisjoint(STAGES[at + 1 :]), path


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "sitegen", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "archive" in done.stdout and not any(
        name in done.stderr for name in ("pandas", "numpy", "altair")
    )


def test_the_sample_data_is_what_its_script_writes(tmp_path):
    subprocess.run(
        [sys.executable, REPOSITORY / "scripts/simulate_sample.py", tmp_path], check=True
    )
    assert tree(tmp_path) == tree(REPOSITORY / "data")
