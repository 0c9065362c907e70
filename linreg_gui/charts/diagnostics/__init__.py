"""Charts that check a fit or help to choose one."""
