"""Guesses at counterexamples. A fault here can only lose one."""
