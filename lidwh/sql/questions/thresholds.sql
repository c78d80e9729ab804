-- One run's thresholds.
-- uses: thresholds()
from thresholds(
    $run, $target, $matching, map($languages::varchar[], $shares::double[]),
    $max_length, $scenario, $only_languages, $min_support, $other_rows, $classes, $sets
);
