"""Checks an installation, and says how to mend what is broken."""

from pipeline.doctor.examination import examine
from pipeline.doctor.finding import Finding, Level

__all__ = ["Finding", "Level", "examine"]
