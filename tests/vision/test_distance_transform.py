import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from photo_tagger.vision.distance_transform import distance_transform, prices

costs = st.tuples(st.floats(-0.5, 0.5), st.floats(0.01, 1))


@given(st.integers(0, 2**32), st.integers(0, 4), st.integers(1, 9), st.integers(1, 9), costs, costs)
def test_agrees_with_brute_force(seed, reach, rows, columns, down, across):
    scores = (
        np.random.default_rng(seed).normal(size=(rows + 2 * reach, columns + 2 * reach)).astype(np.float32)
    )
    shifts = range(-reach, reach + 1)

    def best(y, x):
        return max(
            scores[y + reach + dy, x + reach + dx]
            - down[0] * dy
            - down[1] * dy**2
            - across[0] * dx
            - across[1] * dx**2
            for dy in shifts
            for dx in shifts
        )

    found = distance_transform(scores, prices(*down, reach), prices(*across, reach))
    np.testing.assert_allclose(found, [[best(y, x) for x in range(columns)] for y in range(rows)], atol=1e-4)
