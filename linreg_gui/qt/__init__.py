"""The window. It is the only part of the package that imports Qt."""
