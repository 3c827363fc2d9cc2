"""The SQLite catalogue."""
