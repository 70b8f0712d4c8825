"""The normalizations of Bolstad et al. (2003). settings.methods lists them; `fitted` runs them."""
