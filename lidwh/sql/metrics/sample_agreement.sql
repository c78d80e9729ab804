-- sample_votes with each text. One row per (dataset, sample_id).
-- uses: sample_votes(), internal.stored_texts, internal.stored_datasets
create or replace macro sample_agreement(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
select dataset, votes.* exclude (dataset_id, n_chars), text
from internal.stored_texts
join sample_votes(
    matching, only_runs, max_length, scenario, only_languages, min_support, other_rows,
    classes, sets
) as votes using (dataset_id, sample_id)
join internal.stored_datasets using (dataset_id);

create or replace view sample_agreement as
select * from sample_agreement();
