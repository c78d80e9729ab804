-- A run's predictions.jsonl. commonlid compares codes exactly, and has no notion of non-language.
-- uses: answers(), internal.stored_texts
select
    sample_id as idx,
    text_hash,
    nullif(gold, 'zxx') as gold,
    predicted as pred,
    coalesce(correct and gold <> 'zxx', false) as correct
from answers($only_runs, 'exact', null, $classes, $sets)
join (
    select dataset_id, sample_id, left(sha256(text), 16) as text_hash from internal.stored_texts
) using (dataset_id, sample_id)
order by sample_id;
