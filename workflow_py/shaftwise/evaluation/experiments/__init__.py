"""The papers' comparisons, which a study can ask for beside its models."""
