"""Guards stop a known mistake before it runs. Hooks import these modules: standard library only."""
