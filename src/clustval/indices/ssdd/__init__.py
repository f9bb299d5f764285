"""SSDD and its backbones."""
