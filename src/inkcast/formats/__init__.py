"""Bytes in and out. File scales end here."""
