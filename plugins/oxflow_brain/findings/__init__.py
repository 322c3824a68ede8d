"""What is wrong in a docs repo, as data."""

from oxflow_brain.findings.catalogue import Code, Finding, Severity

__all__ = ["Code", "Finding", "Severity"]
