-- An end of Wilson's 95% interval for a share: the lower for a side of -1, the upper for 1.
create or replace macro wilson_bound(share, size, side) as
least(greatest(
    (share + 1.96 ^ 2 / (2 * size)
        + side * 1.96 * sqrt(greatest(share * (1 - share), 0) / size + 1.96 ^ 2 / (4 * size ^ 2)))
        / (1 + 1.96 ^ 2 / size),
    0
), 1);
