-- Accuracy by length, up to where few texts share a length and the curve is noise.
-- uses: length_curve()
from length_curve(
    $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows,
    $classes, $sets
)
where n_chars between 1 and 500;
