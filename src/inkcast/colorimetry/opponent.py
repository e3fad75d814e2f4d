"""The opponent space of Zhang and Wandell, "A spatial extension of CIELAB" (1996)."""

import numpy as np

# Rows: light-dark, red-green, blue-yellow.
XYZ_TO_OPPONENT = np.array(
    [
        [0.2787336, 0.7218031, -0.1065520],
        [-0.4487736, 0.2898056, 0.0771569],
        [0.0859513, -0.5899859, 0.5011089],
    ]
)
