"""Three kinds of Altair chart, each defined once on named data sets."""
