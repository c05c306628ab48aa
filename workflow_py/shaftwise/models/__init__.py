"""Estimators in scikit-learn's protocol, and their saved form."""
