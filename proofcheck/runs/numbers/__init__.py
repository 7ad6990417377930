"""Arrays of numbers with bounds on their rounding, and the value of a formula in them."""
