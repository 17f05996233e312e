"""What a proof about probability trusts: the kernel, its axioms and the model."""
