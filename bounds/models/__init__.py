"""The search for finite models of claims about tables, vectors and matrices. It is not trusted."""
