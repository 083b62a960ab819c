"""One unit per type of analysis: its spec, its result, its tables and its figures."""
