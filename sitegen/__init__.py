"""A static website that says how good a forecaster's models are. See docs/api.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from sitegen.problems import UserError

__version__ = "0.2.0"
__all__ = ["Report", "UserError", "evaluate", "load"]

if TYPE_CHECKING:
    from sitegen.api import Report, evaluate, load
else:

    def __getattr__(name: str) -> object:
        """The API is imported on first use, so that `sitegen --help` need not wait for pandas."""
        if name not in __all__:
            raise AttributeError(f"module 'sitegen' has no attribute {name!r}")
        return getattr(import_module("sitegen.api"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
