"""From a parsed file to kernel terms, and from its proofs to verdicts."""
