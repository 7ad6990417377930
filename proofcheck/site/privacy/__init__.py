"""Keeps what is the lecturer's own off a site: private blocks, solutions and answers."""
