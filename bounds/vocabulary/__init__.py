"""One record for each function, binder, law, class and policy."""
