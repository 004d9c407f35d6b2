"""Runs the dbt project in a child process, and publishes its marts."""

lazy from evimart.runner.training import build_training_tables

__all__ = ["build_training_tables"]
