"""A project's lessons and the user's own, taken together: deciding on them, and how they fare."""
