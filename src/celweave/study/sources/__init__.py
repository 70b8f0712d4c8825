"""Downloads: GEO, ArrayExpress and chip layouts."""
