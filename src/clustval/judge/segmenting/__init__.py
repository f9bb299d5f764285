"""Cutting the rows into as many segments as were asked for, where no natural groups fit."""
