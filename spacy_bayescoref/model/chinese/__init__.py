"""The Chinese link prior: Chen & Ng's model for common NPs, and weights for names and pronouns."""
