-- Runs in the warehouse. How many of a built dataset's rows have each flag.
-- uses: samples
select flag, count(*) as samples
from (select unnest(string_split(flags, ',')) as flag from samples where dataset = $dataset)
group by flag
order by flag;
