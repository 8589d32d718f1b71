"""What hardwon says to an agent."""
