"""Exports, backups, and keeping the library safe and up to date."""
