"""What a command printed: its plain lines, its summary, and the line that names an error."""
