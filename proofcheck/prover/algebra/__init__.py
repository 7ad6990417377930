"""Normal forms, and the side conditions that they need."""
