"""lidwh's compiled engine for fastText's classifiers, and for models of their shape."""
