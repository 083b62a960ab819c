"""The language of formulas and conditions. Text is parsed and interpreted here, and never run."""
