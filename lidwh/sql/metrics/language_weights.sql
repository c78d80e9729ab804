-- The weight of each row, so that languages occur in given shares. One row per (run_id, gold).
-- shares maps a language, spelt as in only_languages, to a fraction. The others divide what is
-- left, as they do in the dataset. A name that is no gold language is an error.
-- uses: selected_counts(), requested_languages(), require_gold(), dataset_runs
create or replace macro language_weights(
    shares, matching, only_runs, max_length, scenario, only_languages, min_support, other_rows,
    classes, sets
) as table
with golds as materialized (
    select run_id, gold, sum(samples) as samples
    from selected_counts(
        matching, only_runs, max_length, scenario, only_languages, min_support, other_rows,
        classes, sets
    )
    where gold is not null
    group by run_id, gold
),

named as (
    select run_id, gold, min(request) as request
    from (select run_id, gold, unnest(string_split(gold, ',')) as language from golds)
    join dataset_runs using (run_id)
    join requested_languages(matching, map_keys(shares::map(varchar, double)), classes)
        using (dataset_id, language)
    group by run_id, gold
),

strata as (
    select
        *,
        (shares::map(varchar, double))[request] as share,
        sum(samples) over (partition by run_id, request) as stratum_rows
    from golds
    left join named using (run_id, gold)
)

select
    run_id,
    gold,
    coalesce(
        share,
        greatest(1 - coalesce(sum(share * samples / stratum_rows) over (partition by run_id), 0), 0)
    ) / stratum_rows as weight
from strata
where require_gold(map_keys(shares::map(varchar, double)), matching, only_runs, classes);
