"""Adding to the record of forecasts as they stood before their matches."""
