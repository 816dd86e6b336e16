"""The files that sitegen itself stores, season archives and the record, and reading them back."""
