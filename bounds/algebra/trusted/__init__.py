"""All that a proof of an inequality rests on."""
