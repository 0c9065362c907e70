"""Families of response distributions, one in each file."""
