-- A short decimal that keeps a score and drops the next lower one, in 32 bits and in 64.
-- Scores are stored in 32 bits, so the model's own may be half a step below the stored one.
create or replace macro between_scores(lower_score, score) as
coalesce(
    list_filter(
        list_transform(
            range(4, 16),
            lambda digits: floor((score::double - abs(score::double) / 2 ^ 24) * 10 ^ digits)
            / 10 ^ digits
        ),
        lambda short: lower_score is null or short::float > lower_score
    )[1],
    0.501 * score::double + 0.499 * lower_score::double
);
