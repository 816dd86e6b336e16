"""What sitegen.toml may hold, and the column names that it can map."""
