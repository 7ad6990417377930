"""The ways of proving one line."""
