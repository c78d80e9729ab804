-- What the bootstrap resamples. For each kind of row of each run: what one such row counts for in
-- each language that the run's average is over, and how many there are in which lots.
-- uses: scorings(), language_tallies(), internal.lot_counts, internal.sample_facts
-- uses: internal.sample_groups, with_facts(), classified(), sides()
with scored as materialized (from scorings($only_runs, $matching, $classes)),

short as not materialized (
    from internal.sample_facts
    join internal.sample_groups using (dataset_id, sample_id)
    where n_chars <= $max_length
),

raw_counts as (
    from internal.lot_counts where $max_length is null
    union all
    select run_id, cell, written_script, raw_label, list(lot), list(samples)
    from (
        select run_id, cell, written_script, raw_label, lot, count(*) as samples
        from with_facts('scored', 'short')
        group by all
    )
    group by all
),

keyed as not materialized (from raw_counts join scored using (run_id)),

kinds as materialized (
    select run_id, pass, gold, predicted, lots, samples
    from classified('keyed')
    where gold is not null
),

counted as not materialized (
    select run_id, pass, '' as slice, gold, predicted, list_sum(samples) as samples from kinds
),

scores as materialized (from language_tallies('scored', 'counted', $selection) where is_gold),

cells as (
    from kinds
    where $other_rows or (run_id, gold) in (select (run_id, unnest(gold_sets)) from scores)
)

select run_id, language, support, predictions, correct, lots, samples
from sides('cells', $sets)
semi join scores using (run_id, language);
