"""Where the operator's settings say that work runs."""

from __future__ import annotations

from typing import TYPE_CHECKING

from bot.jobs.cluster import Certificates, ClusterExecutor
from bot.jobs.executor import Executor
from bot.jobs.local import LocalExecutor

if TYPE_CHECKING:
    from config.settings import Settings


def executor_for(settings: Settings) -> Executor:
    return cluster_for(settings) if settings.scheduler else LocalExecutor()


def cluster_for(settings: Settings) -> ClusterExecutor:
    certificates = None
    if settings.scheduler_ca and settings.scheduler_certificate:
        certificates = Certificates(
            settings.scheduler_ca, settings.scheduler_certificate, settings.scheduler_key
        )
    return ClusterExecutor(settings.scheduler, certificates)
