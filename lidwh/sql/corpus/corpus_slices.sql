-- The documents of a relation like corpus_predictions, with a column `slice` added.
-- One row per (run_id, slice, language), where a null language holds the abstentions.
-- Scores are counted to three decimals, so that their quantiles take little memory.
-- A document is mixed if, under +lines, its label has less than four fifths of its bytes.
create or replace macro corpus_slices(relation) as table
with scores as (
    select
        corpus,
        model,
        run_id,
        slice,
        predicted as language,
        round(score::double, 3) as rounded,
        count(*) as documents,
        sum(bytes) as bytes,
        sum((shares[1].share < 0.8)::integer) as mixed,
        sum(score::double) as score_sum,
        sum(score::double ^ 2) as square_sum
    from query_table(relation)
    group by all
),

ranked as (
    select
        *,
        sum(documents) over (own order by rounded nulls last)
            / sum(documents) filter (rounded is not null) over own as reached
    from scores
    window own as (partition by run_id, slice, language)
),

slices as (
    select
        corpus,
        model,
        slice,
        language,
        sum(documents)::bigint as documents,
        sum(bytes)::bigint as bytes,
        min(rounded) filter (reached >= 0.1) as score_p10,
        min(rounded) filter (reached >= 0.5) as score_median,
        min(rounded) filter (reached >= 0.9) as score_p90,
        sum(score_sum) / sum(documents) filter (rounded is not null) as score_mean,
        sum(square_sum) / sum(documents) filter (rounded is not null) as mean_square,
        sum(mixed)::bigint as mixed,
        run_id
    from ranked
    group by corpus, model, run_id, slice, language
)

select
    * exclude (mean_square),
    documents / sum(documents) over (partition by run_id, slice) as share,
    sqrt(greatest(mean_square - score_mean ^ 2, 0)) as score_deviation
from slices;
