"""Reading a user's Dask collections, block by block."""
