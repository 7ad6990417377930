"""The pictures that a proof file asks for, as data that any format can draw."""
