"""The record of forecasts as they stood before their matches: its format, and adding to it."""
