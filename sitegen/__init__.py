"""A static website that says how good a forecaster's models are."""

__version__ = "0.1.0"
