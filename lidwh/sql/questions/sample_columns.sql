-- The columns of the selected datasets, and no rows.
-- uses: samples
from samples limit 0;
