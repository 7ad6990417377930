"""`by auto`: searches for a proof, writes it in the proof language, and checks that text."""
