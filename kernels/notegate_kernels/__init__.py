"""Numba kernels: arrays in, numbers out. The only package that imports numba."""
