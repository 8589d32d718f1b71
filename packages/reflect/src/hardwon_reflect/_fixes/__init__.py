"""Finds the command that worked after one failed, and states the difference as a rule."""
