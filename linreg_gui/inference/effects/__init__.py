"""What a fit means: average effects, marginal means, slopes by group and derived quantities."""
