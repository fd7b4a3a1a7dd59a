"""One module of exercises per chapter."""
