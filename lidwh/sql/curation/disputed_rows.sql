-- Runs in the warehouse. The samples that two or more models give one and the same wrong language.
-- Only models that can emit the gold language have a say, and all of those must agree.
-- uses: answers(), scorings(), supported_languages()
with scored as (from scorings($runs, 'aligned', 'language'))

select dataset as source, sample_id as source_row, min(predicted) as predicted
from answers($runs, 'aligned', null, 'language', 'loose') as each
semi join supported_languages('scored') as known
    on each.run_id = known.run_id and split_part(each.gold, ',', 1) = known.language
group by dataset, sample_id
having count(*) > 1
    and count(predicted) = count(*)
    and min(predicted) = max(predicted)
    and not bool_or(correct);
