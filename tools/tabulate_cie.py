"""Write the CIE's observers and illuminants, as colour-science holds them, to the package's `cie.csv`."""

from pathlib import Path

import colour
import numpy as np

from inkcast.colorimetry import spectral

NM = np.arange(360, 781)  # the range of ASTM E308
OBSERVERS = {2: "CIE 1931 2 Degree Standard Observer", 10: "CIE 1964 10 Degree Standard Observer"}

columns = {"nm": NM}
for degrees, name in OBSERVERS.items():
    columns |= {f"{axis}{degrees}": column for axis, column in zip("xyz", colour.MSDS_CMFS[name][NM].T, strict=True)}
for name in spectral.ILLUMINANTS:
    light = colour.SDS_ILLUMINANTS[name.replace("F", "FL")]
    columns[name] = np.interp(NM, light.wavelengths, light.values)
table = np.column_stack(list(columns.values()))
path = Path(spectral.__file__).with_name("cie.csv")
np.savetxt(path, table, fmt="%.7g", delimiter=",", header=",".join(columns), comments="")
