"""The redactor itself, and what all detectors use to read a text and judge a value."""
