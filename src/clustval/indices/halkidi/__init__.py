"""The indices of Halkidi and Vazirgiannis, and their representatives."""
