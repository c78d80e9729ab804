-- What the texts and the models say of each gold label that is one language and was not corrected.
-- One row per gold label of $dataset_id. Each of `answers` is a model's commonest one for its rows.
-- uses: gold_parts, stored_texts, stored_counts, selected_runs(), run_labels(), label_matches()
-- uses: written_script()
with golds as materialized (
    select
        dataset_id,
        gold_label,
        min(language) as language,
        list(distinct script) filter (script is not null) as stated_scripts,
        sum(samples)::bigint as samples
    from gold_parts
    where dataset_id = $dataset_id
    group by dataset_id, gold_label
    having count(distinct tag) = 1 and bool_and(is_language and is_iso and not is_corrected)
),

examples as (
    select
        dataset_id,
        gold_label,
        -- Ten rows from all over, since the first may be titles.
        unnest(arg_min(left(text, 200), sample_id * 2654435761 % 4294967296, 10)) as beginning
    from stored_texts
    where dataset_id = $dataset_id
    group by dataset_id, gold_label
),

scripts as (
    select dataset_id, gold_label, list_sort(list(written)) as written_scripts
    from (select *, written_script(beginning) as written from examples)
    where written is not null
    group by dataset_id, gold_label
),

meanings as materialized (
    select run_id, model, dataset_id, raw_label, predicted as language, own.language as own_language
    from run_labels($only_runs) as own
    join label_matches('aligned', 'language') using (dataset_id, label_key, raw_label)
    where not contains(predicted, ',')
        and run_id in (select run_id from selected_runs($only_runs) where members is null)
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
        from stored_counts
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

select golds.*, coalesce(written_scripts, []) as written_scripts, coalesce(answers, []) as answers
from golds
left join scripts using (dataset_id, gold_label)
left join (
    select dataset_id, gold_label, list(verdicts order by model) as answers
    from verdicts
    group by all
) using (dataset_id, gold_label)
order by dataset_id, samples desc, gold_label;
