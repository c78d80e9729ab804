-- A copy of lidwh's table of languages. One row per ISO 639-3 code.
-- uses: derived_files(), stored_languages_schema(), is_whole()
create or replace view internal.stored_languages as
from read_parquet(
    derived_files('stored_languages'),
    schema = stored_languages_schema(), hive_partitioning = false,
    explicit_cardinality = 8000
)
where is_whole('stored_languages');
