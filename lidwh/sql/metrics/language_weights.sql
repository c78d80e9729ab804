-- The weight of each row, so that languages occur in given shares. One row per (run_id, gold).
-- shares maps a language to a fraction. The others divide what is left, as they do in the dataset.
-- uses: selected_counts()
create or replace macro language_weights(
    shares, matching, only_runs, max_length, scenario, only_languages, min_support, other_rows
) as table
with languages as (
    select *, (shares::map(varchar, double))[gold] as share
    from (
        select run_id, gold, sum(samples) as support
        from selected_counts(
            matching, only_runs, max_length, scenario, only_languages, min_support, other_rows
        )
        where gold is not null
        group by run_id, gold
    )
)

select
    run_id,
    gold,
    coalesce(
        share / support,
        greatest(1 - coalesce(sum(share) over run, 0), 0) / sum(support) filter (share is null) over run
    ) as weight
from languages
window run as (partition by run_id);
