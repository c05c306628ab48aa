"""Verdicts on a recording, with evidence and no training."""
