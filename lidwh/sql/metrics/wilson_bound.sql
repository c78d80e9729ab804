-- An end of Wilson's interval for a share, z standard deviations away: the lower if z is negative.
create or replace macro wilson_bound(share, size, z) as
least(greatest(
    (share + z ^ 2 / (2 * size)
        + z * sqrt(greatest(share * (1 - share), 0) / size + z ^ 2 / (4 * size ^ 2)))
        / (1 + z ^ 2 / size),
    0
), 1);
