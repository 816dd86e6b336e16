"""Tables, charts and findings as plain data, with no markup and no addresses."""
