-- What the models together make of each labelled sample. One row per (dataset_id, sample_id).
-- consensus is the language that most models name. Ensembles have no vote.
-- Windows, unlike ordered aggregates, can spill to disk.
-- uses: selected_predictions(), internal.dataset_runs, is_correct(), selection()
create or replace macro sample_votes(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
with votes as (
    select dataset_id, sample_id, gold, n_chars, predicted, count(*) as votes
    from selected_predictions(only_runs, selection(
        matching, max_length, scenario, only_languages, min_support, other_rows, classes, sets
    ))
    where gold_selected and gold is not null
        and run_id in (select run_id from internal.dataset_runs where members is null)
    group by dataset_id, sample_id, gold, n_chars, predicted
),

tallies as (
    select
        dataset_id,
        sample_id,
        gold,
        (sum(votes) over sample)::integer as models,
        (sum(votes * is_correct(gold, predicted, sets)::integer) over sample)::integer
            as models_right,
        predicted as consensus,
        case when predicted is null then 0 else votes end as consensus_votes,
        n_chars
    from votes
    window sample as (
        partition by dataset_id, sample_id order by predicted is null, votes desc, predicted
        rows between unbounded preceding and unbounded following
    )
    qualify row_number() over sample = 1
)

select
    *,
    -- Such a row is often mislabelled, or in a language that none of the models knows.
    consensus_votes >= 2 and consensus_votes > models / 2 and not is_correct(gold, consensus, sets)
        as against_gold
from tallies;
