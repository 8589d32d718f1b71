"""What went wrong in a failed call and what puts it right: by a table, by the error, by a retry."""
