-- What a change of answer does to each class that it bears on.
-- One row per class and row of a relation of samples by gold, predicted_a and predicted_b.
-- fixed and broken are for a gold class; gained and shed for a false positive that comes or goes.
-- uses: sides()
create or replace macro moves(changed, sets) as table
with both_answers as (
    select *, unnest([predicted_a, predicted_b]) as predicted, unnest([-1, 1]) as sign
    from query_table(changed)
)

select
    gold,
    predicted_a,
    predicted_b,
    language,
    any_value(samples) as samples,
    case
        when sum(sign * (support - correct)) < 0 then 'fixed'
        when sum(sign * (support - correct)) > 0 then 'broken'
        when sum(sign * (predictions - correct)) > 0 then 'gained'
        when sum(sign * (predictions - correct)) < 0 then 'shed'
    end as kind
from sides('both_answers', sets)
group by gold, predicted_a, predicted_b, language;
