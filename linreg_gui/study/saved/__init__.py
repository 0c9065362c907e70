"""The .linreg file: a zip of one JSON manifest and arrays of numbers. It holds no code."""
