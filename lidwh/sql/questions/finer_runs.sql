-- Whether each run has a score by script, and one by variety.
-- uses: scorings()
select run_id, has_scripts as script, has_varieties as variety
from scorings($only_runs, $matching, $classes);
