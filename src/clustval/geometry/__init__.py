"""What depends on the points alone: distances, neighbours and the spanning tree."""
