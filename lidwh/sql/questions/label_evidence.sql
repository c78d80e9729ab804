-- What the texts and the models say of each gold label that is one language and was not corrected.
-- One row per gold label of $dataset_id. Each of `answers` is a model's commonest one for its rows.
-- uses: internal.gold_counts, internal.label_map, internal.gold_classes, internal.sample_facts
-- uses: internal.stored_counts, selected_runs(), internal.answer_classes
with cells as materialized (
    from (from internal.gold_counts where dataset_id = $dataset_id)
    join (from internal.gold_classes where scoring = 'aligned language')
        using (gold_key, gold_label)
),

golds as materialized (
    select
        dataset_id,
        gold_label,
        min(language) as language,
        list(distinct stated_script) filter (stated_script is not null) as stated_scripts,
        min(samples) as samples
    from cells
    join internal.label_map on source = gold_key and raw_label = gold_label
    group by dataset_id, gold_label
    having count(distinct tag) = 1
        and bool_and(language not in ('zxx', 'other') and is_iso and not is_corrected)
),

scripts as (
    select dataset_id, gold_label, histogram(written_script) as written_scripts
    from internal.sample_facts
    join cells using (dataset_id, cell)
    group by dataset_id, gold_label
),

meanings as materialized (
    select run_id, model, dataset_id, raw_label, predicted as language, own.language as own_language
    from selected_runs($only_runs)
    join (from internal.answer_classes where scoring = 'aligned language') using (label_key)
    join (select source as label_key, raw_label, language from internal.label_map) as own
        using (label_key, raw_label)
    where not contains(predicted, ',') and members is null
),

said as (
    select
        run_id,
        model,
        dataset_id,
        gold_label,
        case when meanings.language = golds.language then golds.language else own_language end
            as answer,
        arg_max(raw_label, counts.samples) as raw_label,
        sum(counts.samples)::bigint as samples
    from (
        select run_id, gold_label, raw_label, sum(samples) as samples
        from internal.stored_counts
        group by all
    ) as counts
    join meanings using (run_id, raw_label)
    join golds using (dataset_id, gold_label)
    group by run_id, model, dataset_id, gold_label, answer
),

verdicts as (
    select
        said.dataset_id,
        said.gold_label,
        model,
        first(answer order by said.samples desc, answer) as answer,
        first(raw_label order by said.samples desc, answer) as raw_label,
        max(said.samples) as samples,
        sum(said.samples)::bigint as answered,
        coalesce(sum(said.samples) filter (answer = golds.language), 0)::bigint as right_rows,
        (run_id, golds.language) in (select (run_id, language) from meanings) as knows_it
    from said
    join golds using (dataset_id, gold_label)
    group by said.dataset_id, said.gold_label, run_id, model, golds.language
)

select golds.*, written_scripts, coalesce(answers, []) as answers
from golds
left join scripts using (dataset_id, gold_label)
left join (
    select dataset_id, gold_label, list(verdicts order by model) as answers
    from verdicts
    group by all
) using (dataset_id, gold_label)
order by dataset_id, samples desc, gold_label;
