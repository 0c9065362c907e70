"""A plate of 384 dose–response curves, with no starts, beside a loop of `curve_fit` from good ones.

Both give estimates and standard errors. The answers must agree first.
"""

import warnings

import numpy as np
from scipy.optimize import curve_fit

from benchmarks.common import chosen, duration, line, medians, ratio, ratio_table
from linreg_gui import fit

DOSES = np.repeat([0, 1, 3, 10, 30, 100, 300, 1000.0], 2)
WELLS = 384


def four_pl(x, plateau, baseline, ec50, hill):
    return plateau + (baseline - plateau) / (1 + (x / ec50) ** hill)


def main(names):
    chosen({}, names)
    warnings.simplefilter("ignore")  # the peer's own
    random = np.random.default_rng()
    truth = random.uniform((0, 90, 1, 0.8), (10, 110, 2, 1.6), (WELLS, 4))
    truth[:, 2] = 10 ** truth[:, 2]
    y = four_pl(DOSES, *truth.T[:, :, None]) + random.normal(0, 2, (WELLS, len(DOSES)))
    wells = np.repeat([f"w{index:03}" for index in range(WELLS)], len(DOSES))
    data = {"well": wells, "dose": np.tile(DOSES, WELLS), "y": y.ravel()}

    def ours(**options):
        return fit(data, model="curve", curve="4pl", x="dose", y="y", by="well", **options)

    def theirs():
        return [curve_fit(four_pl, DOSES, *each)[0] for each in zip(y, truth, strict=True)]

    np.testing.assert_allclose(ours().raw.reshape(4, WELLS).T, theirs(), rtol=1e-3, atol=1e-2)
    wald, profiled, loop = medians(
        lambda: ours(intervals="wald").coefficients, lambda: ours().coefficients, theirs, rounds=3
    )
    (everything,) = medians(lambda: ours().to_dict(), rounds=1)
    ratio_table()
    ratio("384 4PL curves, no starts", wald, "curve_fit, from the truth", loop, 0.1)
    line("the same, with profile intervals", duration(profiled), "", "", "", "")
    line("the same, with every test and statistic", duration(everything), "", "", "", "")
