"""The part of `accurate` that needs PyTorch."""
