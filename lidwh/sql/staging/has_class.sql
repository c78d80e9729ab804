-- Whether a class, or a set of them, holds this one.
create or replace macro has_class(classes, one) as
case
    when contains(classes, ',') then list_contains(string_split(classes, ','), one)
    else coalesce(classes = one, false)
end;
