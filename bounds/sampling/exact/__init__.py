"""Rigorous values of probabilities and expectations under named laws."""
