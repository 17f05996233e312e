"""The command, the library and the pytest plugin."""
