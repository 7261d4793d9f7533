"""The page and plots of `facetracks constraints`."""
