"""Looks for proofs. A fault here can lose a proof, but cannot make a wrong one."""
