"""Metrics, their significance, and calibration."""
