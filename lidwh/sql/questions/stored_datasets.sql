-- One row per dataset, with its number of languages.
-- uses: datasets, gold_labels()
select
    dataset,
    samples,
    origin,
    revision,
    (
        select count(distinct gold)
        from gold_labels() as labels
        where labels.dataset_id = datasets.dataset_id and gold <> 'zxx'
    ) as languages
from datasets
order by dataset;
