"""A module for each way of finding a secret. `_engine.dispatch` decides which a text needs."""
