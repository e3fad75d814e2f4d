"""Places that tests share."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
FOGRA39 = ROOT / "examples" / "FOGRA39L.ti3"
