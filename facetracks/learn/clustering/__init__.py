"""Clustering that keeps cannot-linked rows apart, and its scores."""
