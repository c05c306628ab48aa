"""The study file: its schema, its loading, and the work that it implies."""
