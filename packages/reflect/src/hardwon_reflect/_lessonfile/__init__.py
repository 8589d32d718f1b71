"""The text of a lesson file, and of the block that holds its rule in an instruction file."""
