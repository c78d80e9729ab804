-- The documents of `heads` that are probably in another language, and which.
-- A document's words put it in another class, by `neighbours`, or else every other model that
-- could have said its class names one other language. A model has a say on a class only if it
-- agrees on most of the documents that the words confirm. `relations` says what is no disagreement.
-- uses: corpus_predictions
with by_words as materialized (
    select
        heads.*,
        case when not list_contains(alike, nearest) then nearest end as by_words
    from heads
    left join neighbours using (language, checksum)
    join (from relations where run_id = $run_id) using (language)
),

said as (
    select
        by_words.language, shard, position, other.run_id, by_words,
        case when not list_contains(alike, predicted) then predicted end as by_model
    from (from corpus_predictions where run_id <> $run_id) as other
    join by_words using (shard, position)
    join relations on relations.run_id = other.run_id and relations.language = by_words.language
    where other_can_emit
),

trusted as (
    from said
    qualify avg((by_model is null)::integer) filter (by_words is null)
        over (partition by language, run_id) > 0.5
),

by_models as (
    select shard, position, min(by_model) as by_models
    from trusted
    group by shard, position
    having count(by_model) = count(*) and min(by_model) = max(by_model)
)

select language, shard, position, host, coalesce(by_words, by_models) as intruder
from by_words
left join by_models using (shard, position)
where intruder is not null;
