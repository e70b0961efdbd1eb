"""Parsing many or large files, here or on a cluster, so that a run can resume."""
