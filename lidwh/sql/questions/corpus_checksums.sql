-- The checksum of each text that has been drawn or judged.
-- uses: verdicts, internal.stored_draws
select checksum from verdicts union select checksum from internal.stored_draws;
