"""Networks with one hidden layer, trained by Levenberg-Marquardt."""

from shaftwise.models.lm.classifier import LMClassifier
from shaftwise.models.lm.regressor import LMRegressor
from shaftwise.shallow.network import ShallowNetwork

__all__ = ["LMClassifier", "LMRegressor", "ShallowNetwork"]
