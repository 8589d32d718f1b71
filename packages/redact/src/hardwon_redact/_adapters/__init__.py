"""Applies the redactor to nested data, log records, streams and files."""
