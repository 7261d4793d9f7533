"""`facetracks find`: shots with their timecodes, as a table, a timeline or a supercut."""
