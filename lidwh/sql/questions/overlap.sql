-- Each run's macro F1 with and without the rows in the table seen_samples.
-- One row per run, and one for a dataset that has none. samples and seen count all rows up to any
-- max_length, labelled or not. A language whose rows were all seen has no part in macro_f1_unseen.
-- uses: scorings(), answers(), language_tallies(), averaged(), internal.sample_facts
-- uses: internal.stored_datasets
with scored as materialized (from scorings($only_runs, $matching, $classes)),

marked as not materialized (
    select facts.*, seen_samples.sample_id is not null as is_seen
    from internal.sample_facts as facts
    left join seen_samples using (dataset_id, sample_id)
    where $max_length is null or n_chars <= $max_length
),

counted as not materialized (
    select * exclude (is_seen), unnest(['all', 'unseen'][:2 - is_seen::integer]) as slice
    from (
        select run_id, pass, gold, predicted, is_seen, count(*) as samples
        from answers($only_runs, $matching, $max_length, $classes, $sets)
        join (select dataset_id, sample_id, is_seen from marked) using (dataset_id, sample_id)
        group by all
    )
),

tallied as not materialized (from language_tallies('scored', 'counted', $selection)),

scores as (
    select
        run_id,
        max(macro_f1) filter (slice = 'all') as macro_f1,
        max(macro_f1) filter (slice = 'unseen') as macro_f1_unseen,
        max(languages) filter (slice = 'all') as languages,
        coalesce(max(languages) filter (slice = 'unseen'), 0) as languages_unseen
    from averaged('tallied')
    group by run_id
),

sizes as (
    select dataset_id, count(*) as samples, count(*) filter (is_seen) as seen
    from marked
    group by dataset_id
)

select dataset, sizes.samples, seen, model, scores.* exclude (run_id), run_id
from sizes
join (select dataset_id, dataset from internal.stored_datasets) using (dataset_id)
left join (select dataset_id, run_id, model from scored) using (dataset_id)
left join scores using (run_id)
order by dataset, macro_f1_unseen desc, model;
