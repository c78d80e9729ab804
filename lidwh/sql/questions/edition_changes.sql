-- How each run on an edition differs from $run_a, the same model's run on the dataset $original.
-- One row per run_id. samples, altered, broken and fixed count the rows of the scored languages.
-- uses: paired_answers(), answer_tallies(), macro_mean(), internal.stored_texts
with answered as materialized (from paired_answers($original, $only_runs, $selection)),

scores as materialized (from answer_tallies('answered', $only_runs, $selection) where is_gold),

means as materialized (select run_id, macro_mean(f1, true) as macro_f1 from scores group by run_id),

losses as (
    select
        run_id,
        array_to_string(
            list(printf('%s %+.2f', language, f1 - before) order by f1 - before, language)[:3], ', '
        ) as worst_languages
    from scores
    join (select language, f1 as before from scores where run_id = $run_a) using (language)
    where f1 - before <= -0.005
    group by run_id
),

with_texts as materialized (
    select run_id, sample_id, correct, md5_number(text) as text_hash
    from answered
    join internal.stored_texts using (dataset_id, sample_id)
    where gold in (select unnest(gold_sets) from scores)
),

moves as (
    select
        b.run_id,
        count(*) as samples,
        sum((a.text_hash <> b.text_hash)::int)::bigint as altered, -- Null if there are no texts.
        count(*) filter (a.correct and not b.correct) as broken,
        count(*) filter (b.correct and not a.correct) as fixed
    from (from with_texts where run_id = $run_a) as a
    join (from with_texts where run_id <> $run_a) as b using (sample_id)
    group by b.run_id
)

select
    moves.*,
    macro_f1_original,
    macro_f1,
    macro_f1 - macro_f1_original as difference,
    worst_languages
from moves
join means using (run_id)
cross join (select macro_f1 as macro_f1_original from means where run_id = $run_a)
left join losses using (run_id);
