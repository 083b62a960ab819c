"""Path and latent-variable models. Specs import `graph`, so this file and that one load nothing heavy."""
