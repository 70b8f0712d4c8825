"""Finding a gene by the name that a user types."""

import pandas as pd

from celweave.errors import InputError, did_you_mean


def rows_named(genes: pd.DataFrame, name: str) -> pd.DataFrame:
    """The rows with that `gene` or `symbol`. An exact spelling comes before any other case."""
    symbols = genes["symbol"].str.split("///").explode().str.strip()
    names = pd.concat([genes["gene"], symbols[symbols != ""]])
    matches = names[names == name]
    if matches.empty:
        matches = names[names.str.casefold() == name.strip().casefold()]
    if matches.empty:
        hint = did_you_mean(name, set(names))
        remedy = "Give an identifier or a symbol."
        if (symbols == "").all():
            remedy = "The genes have no symbols, so give an identifier."
        raise InputError(repr(name), "is not a gene of this study", hint + remedy)
    return genes.loc[matches.index.unique()]
