-- Up to 300 points of one language's precision against its recall.
-- uses: precision_recall()
from precision_recall(
    $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows,
    $classes, $sets
)
where language = $language
qualify row_number() over (order by threshold desc) % (count(*) over () // 300 + 1) = 0
order by threshold;
