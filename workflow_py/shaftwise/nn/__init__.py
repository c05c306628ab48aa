"""Parts for torch models. Importing this package imports torch."""

from shaftwise.nn.reltanh import ReLTanh
from shaftwise.nn.rivals import Hexpo, Swish

__all__ = ["Hexpo", "ReLTanh", "Swish"]
