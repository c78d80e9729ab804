-- The rows that edition_changes counts as $kind for the run $run_b: altered, broken or fixed.
-- uses: paired_answers(), answer_tallies(), internal.stored_texts, class_name()
with answered as materialized (from paired_answers($original, $only_runs, $selection)),

with_texts as materialized (
    from answered
    join internal.stored_texts using (dataset_id, sample_id)
    where gold in (
        select unnest(gold_sets) from answer_tallies('answered', $only_runs, $selection)
    )
)

select sample_id, b.gold, class_name(b.gold) as gold_name, a.text as original_text
from (from with_texts where run_id <> $run_b) as a
join (from with_texts where run_id = $run_b) as b using (sample_id)
where case $kind
    when 'altered' then a.text <> b.text
    when 'broken' then a.correct and not b.correct
    when 'fixed' then b.correct and not a.correct
end
order by sample_id;
