from . import angle as angle
from . import features as features
from . import forest as forest
from . import lm as lm
from . import spectral as spectral

__all__ = ["DEBUG_BUILD", "angle", "features", "forest", "lm", "spectral"]

DEBUG_BUILD: bool
