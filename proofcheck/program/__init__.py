"""What a file means: each name bound to its declaration, and each claim with its hypotheses.

The prover, the refuter and the simulator all start from here.
"""
