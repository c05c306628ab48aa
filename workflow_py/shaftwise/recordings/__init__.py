"""Sheets, downloads and file readers."""
