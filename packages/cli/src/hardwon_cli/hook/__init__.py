"""`hardwon hook`: the process that an agent starts, and the service that answers it."""
