"""Shows results in the terminal, JSON, LaTeX and HTML."""
