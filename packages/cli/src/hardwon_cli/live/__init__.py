"""The live loop: the engine that records events, and the advice that it gives."""

# A deadline is the `time.monotonic()` at which a hook leaves optional work to a later one.
NO_DEADLINE = float("inf")
