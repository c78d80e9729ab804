-- What the rows of a relation with gold and predicted count for. One row for each class that
-- either names, with 0 or 1 in support, predictions and correct.
-- A right answer counts for the classes that it names. Otherwise each gold class that it lacks has
-- a miss, and each class outside the gold a false positive, on non-language (zxx) too.
-- uses: is_correct(), has_class()
create or replace macro sides(cells_of, sets) as table
select
    * exclude (is_named),
    (in_gold and language <> 'zxx' and (is_named or not is_right))::integer as support,
    (is_named and not (in_gold and language = 'zxx'))::integer as predictions,
    (in_gold and is_named and language <> 'zxx')::integer as correct
from (
    select *, has_class(gold, language) as in_gold, has_class(predicted, language) as is_named
    from (
        select
            *,
            is_correct(gold, predicted, sets) as is_right,
            unnest(list_distinct(string_split(concat_ws(',', gold, predicted), ','))) as language
        from query_table(cells_of)
    )
);
