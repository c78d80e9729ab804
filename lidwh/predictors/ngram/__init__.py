"""lidwh's compiled engine for fastText's classifiers, and for models of their shape.

`engine` runs three stages. `features` finds each text's rows, with the passes in `window`; `sums`
adds them up; and `output` ranks the labels.
"""
