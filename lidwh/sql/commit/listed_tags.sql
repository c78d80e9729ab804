-- Every label that the runs' models list, in a spelling that needs no source.
-- uses: run_labels()
select distinct tag
from run_labels($only_runs)
where is_listed and language is not null and language <> 'zxx'
order by tag;
