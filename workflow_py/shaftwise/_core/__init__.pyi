from . import angle as angle
from . import features as features
from . import forest as forest
from . import lm as lm
from . import quality as quality
from . import spectral as spectral

__all__ = ["DEBUG_BUILD", "angle", "features", "forest", "lm", "quality", "spectral"]

DEBUG_BUILD: bool
