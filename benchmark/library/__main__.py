"""`python -m benchmark.library [FUNCTION ...]` times these functions, or all of them and their growth with the rows."""

import sys

from .measure import growth, on_one_thread, rows

if __name__ == "__main__":
    print(f"{'Function':20}{'Rows':>8}{'Ours, ms':>10}{'Plain, ms':>11}{'Ratio':>7}")
    for function, size, our_time, plain_time in rows(sys.argv[1:]):
        print(f"{function:20}{size:8}{our_time * 1e3:10.2f}{plain_time * 1e3:11.2f}{our_time / plain_time:7.2f}")
    if not sys.argv[1:]:
        for function, times in on_one_thread(growth).items():
            print(f"{function} takes {times:.1f} times as long on 1,000,000 rows as on 100,000")
