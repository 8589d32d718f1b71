"""What a shell command does: its words, its launchers, and the purpose of each program."""
