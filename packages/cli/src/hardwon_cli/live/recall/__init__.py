"""Finds the past tasks, files and fixes that are relevant to a task."""
