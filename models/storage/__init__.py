"""The only place with SQL. Messages are the record; all else about them is an index over it."""
