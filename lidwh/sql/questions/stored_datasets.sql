-- One row per dataset, with its number of languages.
-- uses: datasets, gold_parts
select
    dataset,
    samples,
    origin,
    revision,
    (
        select count(distinct language)
        from gold_parts
        where gold_parts.dataset_id = datasets.dataset_id and language <> 'zxx'
    ) as languages
from datasets
order by dataset;
