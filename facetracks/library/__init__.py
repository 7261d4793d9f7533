"""Find the episodes in a user's folders, and the files that belong to each."""

from facetracks.library.episodes import Library, find_episodes  # noqa: F401
from facetracks.library.numbering import read_season  # noqa: F401
