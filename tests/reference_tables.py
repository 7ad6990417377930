"""The table of six rounds and three arms for which there are reference values."""

SIX = [
    (0.9, 0.2, 0.5),
    (0.1, 0.8, 0.5),
    (0.7, 0.3, 0.5),
    (1, 0, 0.25),
    (0.6, 0.4, 0.75),
    (0, 1, 0.5),
]
