-- One row per (run_id, gold, predicted), right answers included. Unlabelled rows are left out.
-- predicted is null for abstentions.
create or replace macro confusions(matching := 'aligned', only_runs := null) as table
select
    run_id,
    model,
    dataset,
    gold,
    predicted,
    is_correct(gold, predicted) as correct,
    sum(samples)::bigint as samples
from counts(matching, only_runs)
where gold is not null
group by run_id, model, dataset, gold, predicted;

create or replace view confusions as
select * from confusions();
