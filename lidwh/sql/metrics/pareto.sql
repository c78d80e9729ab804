-- Accuracy beside cost. One row per run that has a profile.
-- A run is on a frontier if no other is at least as good on both axes and better on one.
-- A model that was trained on the dataset is on no frontier, and keeps no other run off one.
-- uses: averages(), costs(), latencies(), internal.dataset_runs, internal.run_facts
create or replace macro pareto(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
with points as materialized (
    select
        dataset, model, macro_f1, run_id, costs.samples_per_second, p50_ms, p99_ms,
        costs.peak_memory_mb, load_seconds, profiled_on, hardware, trained_on_dataset
    from averages(
        matching, only_runs, max_length, scenario, only_languages, min_support, other_rows,
        classes, sets
    )
    join costs() as costs using (run_id)
    left join latencies(max_length) using (run_id)
    join internal.dataset_runs using (run_id)
    join internal.run_facts using (run_id)
),

fair as (from points where not trained_on_dataset)

select
    * exclude (trained_on_dataset),
    not trained_on_dataset and not exists (
        from fair as other
        where other.dataset = points.dataset
            and other.macro_f1 >= points.macro_f1
            and other.samples_per_second >= points.samples_per_second
            and (other.macro_f1, other.samples_per_second)
                <> (points.macro_f1, points.samples_per_second)
    ) as on_speed_frontier,
    not trained_on_dataset and not exists (
        from fair as other
        where other.dataset = points.dataset
            and other.macro_f1 >= points.macro_f1
            and other.peak_memory_mb <= points.peak_memory_mb
            and (other.macro_f1, other.peak_memory_mb) <> (points.macro_f1, points.peak_memory_mb)
    ) as on_memory_frontier
from points
order by dataset, macro_f1 desc;

create or replace view pareto as
select * from pareto();
