"""The search for counterexamples. It guesses freely, and believes only rigorous evaluation."""
