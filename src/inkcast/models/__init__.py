"""Printer models: from device values to colour."""
