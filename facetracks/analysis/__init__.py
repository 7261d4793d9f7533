"""Figures drawn from a result: scores, constraint studies, screen time."""
