"""The gap statistic and its reference data."""
