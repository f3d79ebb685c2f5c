"""Measuring a pack on labelled pictures, and showing the result."""
