"""The automation. It is not trusted: all it can do is call the kernel."""
