"""Builds the benchmark's programs, runs them and reports; run.py is the entry."""
