"""Left alone, matplotlib makes itself a folder among the user's configuration files."""

import os

from platformdirs import user_cache_path


def keep_matplotlib_in_cache() -> None:
    """Call before importing matplotlib."""
    os.environ.setdefault("MPLCONFIGDIR", str(user_cache_path("facetracks") / "matplotlib"))
