-- Accuracy beside cost. One row per run that has a profile.
-- A run is on a frontier if no other is at least as good on both axes and better on one.
-- uses: averages(), costs(), internal.dataset_runs
create or replace macro pareto(
    matching := 'aligned', only_runs := null, max_length := null,
    scenario := 'all', only_languages := null, min_support := 0, other_rows := true,
    classes := 'auto', sets := 'loose'
) as table
with points as materialized (
    select dataset, model, macro_f1, costs.*
    from averages(
        matching, only_runs, max_length, scenario, only_languages, min_support, other_rows,
        classes, sets
    )
    join costs('internal.dataset_runs', max_length) as costs using (run_id)
    join internal.dataset_runs using (run_id)
)

select
    *,
    not exists (
        from points as other
        where other.dataset = points.dataset
            and other.macro_f1 >= points.macro_f1
            and other.samples_per_second >= points.samples_per_second
            and (other.macro_f1, other.samples_per_second)
                <> (points.macro_f1, points.samples_per_second)
    ) as on_speed_frontier,
    not exists (
        from points as other
        where other.dataset = points.dataset
            and other.macro_f1 >= points.macro_f1
            and other.peak_memory_mb <= points.peak_memory_mb
            and (other.macro_f1, other.peak_memory_mb) <> (points.macro_f1, points.peak_memory_mb)
    ) as on_memory_frontier
from points
order by dataset, macro_f1 desc;

create or replace view pareto as
select * from pareto();
