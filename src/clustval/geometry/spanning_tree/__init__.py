"""The minimum spanning tree, and hierarchies as sequences of merges."""
