-- The weight of each row, so that languages occur in given shares. One row per (run_id, gold).
-- shares maps a language, spelt as in only_languages, to a fraction. The others divide what is
-- left, as they do in the dataset. A name that is no gold language is an error.
-- scored_runs names their scorings, and counted a relation with run_id, gold and samples.
-- uses: requested_languages(), require_gold()
create or replace macro language_weights(scored_runs, counted, shares, classes) as table
with gold_rows as materialized (
    select run_id, gold, sum(samples) as samples
    from query_table(counted)
    where gold is not null
    group by run_id, gold
),

named as (
    select run_id, gold, min(request) as request
    from (select run_id, gold, unnest(string_split(gold, ',')) as language from gold_rows)
    join query_table(scored_runs) using (run_id)
    join requested_languages(scored_runs, map_keys(shares::map(varchar, double)), classes)
        using (dataset_id, language)
    group by run_id, gold
),

strata as (
    select
        *,
        (shares::map(varchar, double))[request] as share,
        sum(samples) over (partition by run_id, request) as stratum_rows
    from gold_rows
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
where require_gold(scored_runs, map_keys(shares::map(varchar, double)), classes);
