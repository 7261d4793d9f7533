"""Correct and check a run in the browser. See docs/review.md."""
