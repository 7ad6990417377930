"""Each format writes the same content in its own way."""
