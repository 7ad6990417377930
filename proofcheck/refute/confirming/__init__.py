"""Confirms a counterexample. Only a fault here can make a true statement refuted."""
