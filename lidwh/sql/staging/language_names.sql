-- One row per language or other class that occurs in the warehouse, macrolanguages included.
-- uses: internal.label_map
create or replace view language_names as
select language, max(name) as name
from (
    select language, name from internal.label_map
    union all
    select macrolanguage, macrolanguage_name from internal.label_map
)
where language is not null
group by language;
