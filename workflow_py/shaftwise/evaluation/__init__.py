"""Splits, held-out predictions, scores and the results of a study."""
