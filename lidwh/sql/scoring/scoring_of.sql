-- The name under which the derived tables have a matching and a kind of class: 'aligned language'.
create or replace macro scoring_of(matching, classes, default_classes) as
case
    when matching in ('aligned', 'exact', 'macrolanguage') then matching
    else error('The matching must be aligned, exact or macrolanguage.')
end || ' ' || case
    when classes = 'auto' then default_classes
    when classes in ('language', 'script', 'variety') then classes
    else error('The classes must be auto, language, script or variety.')
end;
