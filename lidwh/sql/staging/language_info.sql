-- One row per ISO 639-3 language. languages/language_info.md has the sources.
-- uses: internal.stored_languages
create or replace view language_info as
from internal.stored_languages;
