-- Each model's mean of the $metrics in the table board, over the datasets that every model has.
-- A mean is null unless the model has that metric on all of them.
with common as (
    select dataset
    from board
    group by dataset
    having count(*) = (select count(distinct model) from board)
)

select
    model,
    list(dataset order by dataset) as datasets,
    bool_or(trained_on_dataset) as trained_on_dataset,
    case when count(columns($metrics)) = count(*) then avg(columns($metrics)) end as "\0"
from board
semi join common using (dataset)
group by model;
