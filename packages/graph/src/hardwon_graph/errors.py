"""The package's errors."""


class GraphError(Exception):
    """Base of every error that this package raises."""


class DamagedGraph(GraphError):
    """The file is no database, or a corrupt one."""


class UnavailableGraph(GraphError):
    """The file is locked or out of reach, or the disk is full. It may well be sound."""


class LockedGraph(UnavailableGraph):
    """Another process has held the file for longer than this one would wait."""


class RemovedGraph(UnavailableGraph):
    """The file was deleted or set aside while it was open, and what was written went with it."""


class NewerGraph(GraphError):
    """A later version wrote the file. It has been left untouched."""
