-- One run's confusions, largest first, each with its first sample.
-- is_supported says whether the model can emit the gold class. It is null if that is unknown.
-- uses: mistakes(), class_name(), scorings(), supported_languages()
with scored as materialized (from scorings($only_runs, $matching, $classes)),

supported as (select list(language) as languages from supported_languages('scored')),

largest as (
    select gold, predicted, count(*) as samples, min(sample_id) as sample_id
    from mistakes($only_gold, $only_predicted, $only_runs, $selection)
    group by gold, predicted
    order by samples desc, gold, predicted
    limit $limit
)

select
    gold,
    class_name(largest.gold) as gold_name,
    predicted,
    class_name(largest.predicted) as predicted_name,
    samples,
    case when gold <> 'zxx' and languages is not null
        then list_has_any(string_split(gold, ','), languages)
    end as is_supported,
    sample_id
from largest
cross join supported
order by samples desc, gold, predicted;
