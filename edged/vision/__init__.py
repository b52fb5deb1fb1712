"""Kernels that several traits share."""
