-- The runs to score: the current ones, or those that the list only_runs names.
-- An entry is a run's id, whatever its status, or a model's name in any letter case, which means
-- its current runs. An entry that means no run is an error. A run on a corpus has no scores.
-- A run on an edition, whose texts were changed on purpose, is only found by its id.
-- uses: internal.stored_datasets, internal.dataset_runs, internal.stored_corpus_runs
create or replace macro selected_runs(only_runs := null) as table
with every_run as materialized (from internal.dataset_runs),

ranked as materialized (
    from every_run
    anti join (from internal.stored_datasets where change is not null) using (dataset_id)
    where status = 'current'
),

named as materialized (
    select entry, run_id
    from unnest(only_runs::varchar[]) as entries (entry)
    left join (
        select run_id, run_id as name from every_run
        union all
        select run_id, model from ranked
        union all
        select run_id, run_id from internal.stored_corpus_runs
    ) on lower(name) = lower(entry)
    qualify rank() over (partition by entry order by name = entry desc) = 1
)

from ranked where only_runs is null
union all
from every_run
semi join named using (run_id)
where only_runs is not null and (
    select case
        when count(*) = 0 then true
        else error(concat('No run or current model is called ', min(entry), '.'))
    end
    from named
    where run_id is null
);
