"""For the sceptic: what a proof rests on, what it needs, and a second solver's opinion."""
