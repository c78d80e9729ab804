-- predictions() without the texts, which most metrics do not need. One row per (run_id, sample_id).
-- uses: scorings(), with_facts(), internal.sample_facts, classified(), is_correct()
create or replace macro answers(only_runs, matching, max_length, classes, sets) as table
with scored as materialized (from scorings(only_runs, matching, classes)),

raw_answers as not materialized (
    from with_facts('scored', 'internal.sample_facts')
    left join scored using (run_id)
    where max_length is null or n_chars <= max_length
)

select *, is_correct(gold, predicted, sets) as correct from classified('raw_answers');
