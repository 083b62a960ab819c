"""Joins the results of a report with its templates: the page, results.json and the R script."""
