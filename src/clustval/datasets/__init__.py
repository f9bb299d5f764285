"""Seeded generators of labelled data, for studying indices and for training the judge."""

from clustval.datasets.case_studies import CASE_STUDIES, case_study
from clustval.datasets.customers import example
from clustval.datasets.kinds import KINDS, generate
from clustval.datasets.labelled import LabelledData

__all__ = ["CASE_STUDIES", "KINDS", "LabelledData", "case_study", "example", "generate"]
