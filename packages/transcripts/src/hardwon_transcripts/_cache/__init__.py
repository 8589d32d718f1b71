"""Reading each transcript once, on every core. `gathering.py` is the way in."""
