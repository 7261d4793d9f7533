"""Pretrained networks: checked downloads, their weights and the runtime."""
