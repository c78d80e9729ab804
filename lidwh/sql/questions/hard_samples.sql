-- The samples that fewest models get right, or with $against_gold those that they agree against.
-- uses: sample_votes(), class_name()
select
    sample_id,
    gold,
    class_name(votes.gold) as gold_name,
    consensus,
    class_name(votes.consensus) as consensus_name,
    consensus_votes,
    models_right,
    models
from sample_votes(
    $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows,
    $classes, $sets
) as votes
where against_gold or not $against_gold
order by
    case when $against_gold then -consensus_votes else models_right end, n_chars desc, sample_id
limit $limit;
