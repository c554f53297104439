"""The compiled kernels. Their sources are in ext/; the stubs here give their types."""
