"""What the window shows beside its sidebar, one page a module."""
