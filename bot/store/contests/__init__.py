"""Contests, their teams, entries and audit logs."""
