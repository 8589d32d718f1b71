"""The package's one error."""


class RedactError(ValueError):
    """A rule, a value or a file that cannot be used. The message never holds a secret."""
