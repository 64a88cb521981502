"""How things spread through networks: measure it, explain it, forecast it, act on it.

The public names are listed in `__init__.pyi`, and each is imported on first use.
"""

import lazy_loader

from groundswell.runtime.watching import watching_functions

__version__ = "0.1.0"
_find, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__getattr__ = watching_functions(__name__, _find)
