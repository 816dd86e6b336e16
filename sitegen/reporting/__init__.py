"""Figures as CSV, sentences and terminal output."""
