"""Holds the image processing and the numerical kernels that several traits share."""
