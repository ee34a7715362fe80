"""The database file, and the execution of SQL on it."""
