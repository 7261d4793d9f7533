"""Name the faces in TV episodes from their subtitles and transcripts. See docs/python.md."""

import lazy_loader

__version__ = "0.1.0"

# The names that `__init__.pyi` lists are imported on first use, so that a command loads only the libraries it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
