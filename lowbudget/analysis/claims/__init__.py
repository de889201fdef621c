"""The paper's 11 claims, judged on a table of runs. docs/claims.md gives each criterion."""

from collections.abc import Iterator

import pandas as pd

from lowbudget.analysis.claims import bbob, gym
from lowbudget.analysis.claims.evidence import Evidence
from lowbudget.analysis.claims.judging import Finding, Part, judge


def check_claims(runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each part of each claim that the runs bear on, with its `answer`, `figure` and interval.

    A claim on Gym has rows for each protocol that bears on it.
    """
    claims = sorted(_claims(Evidence(runs)), key=lambda parts: parts[0].claim)
    findings = [judge(part) for parts in claims if any(part.has_runs for part in parts) for part in parts]
    return pd.DataFrame(findings, columns=Finding._fields)


def _claims(evidence: Evidence) -> Iterator[list[Part]]:
    for on_bbob in bbob.CLAIMS:
        yield list(on_bbob(evidence))
    for protocol in evidence.protocols:
        for on_gym in gym.CLAIMS:
            yield list(on_gym(evidence, protocol))
