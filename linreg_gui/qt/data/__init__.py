"""The Data workspace: looking at a table and preparing it."""
