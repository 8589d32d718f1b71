"""What every kind of lesson shares on its way from a session to a draft."""
