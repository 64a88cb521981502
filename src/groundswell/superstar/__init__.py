"""The superstar model of retweet graphs."""

import lazy_loader

from groundswell.runtime.watching import watching_functions

_find, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__getattr__ = watching_functions(__name__, _find)
