"""What is measured of a sample and of each cluster."""
