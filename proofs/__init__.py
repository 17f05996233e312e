"""The bundled theorems, one file per chapter."""
