"""One record for each function, operation, law, class and policy."""
