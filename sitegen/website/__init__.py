"""Figures to pages, and pages safely to disk."""
