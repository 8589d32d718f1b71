"""What the tests of several packages share. It is never published."""
