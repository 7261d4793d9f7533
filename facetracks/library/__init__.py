"""Find the episodes in a user's folders, and the files that belong to each."""

from facetracks.library.episodes import Library, find_episodes  # noqa: F401
from facetracks.library.titles import read_season  # noqa: F401
