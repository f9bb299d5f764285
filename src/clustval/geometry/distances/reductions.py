"""The layers of an array that reduces distances, the same on every device."""

SUM, LEAST, GREATEST = 0, 1, 2
