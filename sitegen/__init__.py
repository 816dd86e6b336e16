"""A static website that says how good a forecaster's models are. See docs/api.md."""

from sitegen.basics.problems import UserError
lazy from sitegen.api import Report, evaluate, load

__version__ = "0.3.0"
__all__ = ["Report", "UserError", "evaluate", "load"]
