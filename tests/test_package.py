import ast
import os
import subprocess
import sys
import zipfile
from importlib.util import resolve_name

import pytest
from support import REPOSITORY, SITEGEN, tree

LAYERS = [
    *("basics", "system", "targets", "settings", "reading", "matching", "scoring", "figures"),
    *(
        "betting",
        "outlooks",
        "reporting",
        "charts",
        "website",
        "archives",
        "record",
        "api",
        "build",
    ),
    *("publishing", "starter", "ratings", "cli"),
]


def layer(module):
    """The place in LAYERS of a module of ours; -1 for anything else."""
    package, stage, *_ = [*module.split("."), ""]
    return LAYERS.index(stage) if package == "sitegen" and stage != "__version__" else -1


def imports(source, package):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{origin}.{alias.name}" for alias in node.names)


def test_a_wheel_works_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=REPOSITORY,
        check=True,
        capture_output=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "installed")
    assert (tmp_path / "installed/sitegen/py.typed").exists()
    (tmp_path / "installed/sitegen/theme/extra.css").write_text("/* from the wheel */")
    for command in "init", "build":
        subprocess.run(
            [*SITEGEN, command, "new"],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(tmp_path / "installed")},
            check=True,
        )
    assert b"from the wheel" in next(tmp_path.glob("new/site/assets/style.*")).read_bytes()


def test_no_layer_imports_a_later_one():
    for path in (REPOSITORY / "sitegen").rglob("*.py"):
        if path.parent.name == "sitegen" and path.stem.startswith("__"):
            continue  # the two ways in
        module = ".".join(path.relative_to(REPOSITORY).with_suffix("").parts)
        imported = imports(path.read_text(encoding="utf-8"), module.rpartition(".")[0])
        assert [name for name in imported if layer(name) > layer(module)] == [], module


@pytest.mark.parametrize(
    "line",
    [
        "import sitegen.website",
        "from sitegen import website",
        "from sitegen.website.site import Site",
        "from ..website import site",
    ],
)
def test_every_form_of_import_is_seen(line):
    assert [*map(layer, imports(line, "sitegen.scoring"))] == [LAYERS.index("website")]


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


def test_files_can_be_read_before_pandas_is_loaded():
    check = "import sys, sitegen.build; print('pandas' in sys.modules, 'numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "False False\n"


def test_the_sample_data_is_what_its_script_writes(tmp_path):
    subprocess.run(
        [sys.executable, REPOSITORY / "scripts/simulate_sample.py", tmp_path], check=True
    )
    assert tree(tmp_path) == tree(REPOSITORY / "data")
