"""The search for counterexamples. It is not trusted: `trusted.confirming` checks each point."""
