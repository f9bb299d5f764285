"""DBCV and its reachability trees."""
