-- The samples that fewest models get right, or with $against_gold those that they agree against.
-- uses: sample_votes(), language_names
select
    sample_id,
    gold,
    gold_names.name as gold_name,
    consensus,
    consensus_names.name as consensus_name,
    consensus_votes,
    models_right,
    models
from sample_votes(
    $matching, $only_runs, $max_length, $scenario, $only_languages, $min_support, $other_rows
)
left join language_names as gold_names on gold_names.language = gold
left join language_names as consensus_names on consensus_names.language = consensus
where against_gold or not $against_gold
order by
    case when $against_gold then -consensus_votes else models_right end, n_chars desc, sample_id
limit $limit;
