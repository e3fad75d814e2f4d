"""From colour to device values."""
