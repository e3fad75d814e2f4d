"""Which patches to print, and their pages."""
