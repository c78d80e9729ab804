-- What the models together make of each labelled sample. One row per (dataset, sample_id).
-- consensus is the language that most models name. Ensembles have no vote.
create or replace macro sample_agreement(matching := 'aligned', only_runs := null) as table
with votes as (
    select dataset, sample_id, gold, any_value(text) as text, predicted, correct, count(*) as votes
    from predictions(matching, only_runs)
    where gold is not null and run_id in (select run_id from runs where members is null)
    group by dataset, sample_id, gold, predicted, correct
)

select
    dataset,
    sample_id,
    gold,
    sum(votes)::integer as models,
    sum(votes * correct::integer)::integer as models_right,
    first(predicted order by votes desc, predicted) filter (predicted is not null) as consensus,
    coalesce(max(votes) filter (predicted is not null), 0) as consensus_votes,
    -- Such a row is often mislabelled, or in a language that none of the models knows.
    consensus_votes >= 2 and consensus_votes > models / 2 and consensus <> gold as against_gold,
    any_value(text) as text
from votes
group by dataset, sample_id, gold;

create or replace view sample_agreement as
select * from sample_agreement();
