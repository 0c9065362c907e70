"""The Watch workspace. Everything in it is of the step on show."""
