"""Check, run and teach regret proofs."""
