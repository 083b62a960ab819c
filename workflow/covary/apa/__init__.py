"""APA style: all rounding and symbols, and the table model. No statistics."""
