"""Is this clustering any good, which one is best, and how many clusters are there, if any?

Names load on first use, from where `__init__.pyi` says, so importing the package costs nothing.
"""

import lazy_loader

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
