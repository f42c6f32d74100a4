"""Workers on other machines, through dask.distributed."""

import contextlib
import ipaddress
import pickle
import threading
import uuid
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from bot.jobs.executor import POLL_SECONDS, Cancelled, Work, WorkerDied, call_on_worker
from bot.progress import Progress
from lm.errors import Refusal

if TYPE_CHECKING:
    from distributed import Client

CONNECT_SECONDS = 10


@dataclass(frozen=True)
class Certificates:
    """PEM files for mutual TLS: the authority that signed both sides, and the bot's own pair."""

    authority: Path
    certificate: Path
    key: Path | None = None  # None if the certificate's file holds it.


class ClusterExecutor:
    """Connects on first use, and again after the scheduler was lost."""

    def __init__(self, address: str, certificates: Certificates | None = None) -> None:
        check_address(address, certificates)
        try:
            import distributed  # noqa: F401
        except ImportError:
            raise Refusal(
                "A scheduler is set, but Dask is not installed. "
                "Install Chattergram with its `cluster` extra, or unset CHATTERGRAM_SCHEDULER."
            ) from None
        self._address = address
        self._certificates = certificates
        self._client: Client | None = None
        self._lock = threading.Lock()

    def workers(self) -> int:
        """How many workers the scheduler has now."""
        return len(self._connect().nthreads())

    def run(self, work: Work, snapshot: Any, progress: Progress, cancel: threading.Event) -> Any:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        client = self._connect()
        try:
            result, error = pickle.loads(self._follow(client, _Parcel(work, snapshot), progress, cancel))
        except KilledWorker as cause:  # The scheduler has already tried other workers.
            raise WorkerDied from cause
        except (CancelledError, OSError) as cause:  # The scheduler is gone.
            self._disconnect(client)
            raise WorkerDied from cause
        if error:
            raise error
        return result

    def close(self) -> None:
        if self._client:
            self._disconnect(self._client)

    def _follow(
        self, client: "Client", parcel: "_Parcel", progress: Progress, cancel: threading.Event
    ) -> bytes:
        from distributed import Variable

        key = f"job-{uuid.uuid4().hex}"
        # A variable holds the latest report only. Dask's event log would keep samples of text for good.
        latest = Variable(key, client)
        shown = ["Waiting for a worker of the cluster", None]
        latest.set(shown)
        progress(*shown)  # type: ignore[arg-type]
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # "Sending large graph"
            future = client.submit(_call, parcel, key, key=key)
        try:
            while not future.done():
                if cancel.wait(POLL_SECONDS):
                    raise Cancelled
                if client.status != "running":
                    raise ConnectionError
                if (report := list(latest.get(CONNECT_SECONDS))) != shown:
                    progress(*(shown := report))
            return future.result()
        finally:
            if client.status == "running":
                with contextlib.suppress(OSError):
                    future.cancel()
                    latest.delete()

    def _connect(self) -> "Client":
        from distributed import Client, Security

        with self._lock:
            if self._client and self._client.status == "running":
                return self._client
            security = None
            try:
                if files := self._certificates:
                    security = Security(
                        require_encryption=True,
                        tls_ca_file=str(files.authority),
                        tls_client_cert=str(files.certificate),
                        tls_client_key=files.key and str(files.key),
                    )
                self._client = Client(
                    self._address, security=security, timeout=CONNECT_SECONDS, set_as_default=False
                )
            except OSError as error:
                raise Refusal(
                    "The cluster's scheduler cannot be reached, or it refused the bot's certificate. "
                    "The bot's operator must start it, or correct the CHATTERGRAM_SCHEDULER settings."
                ) from error
            return self._client

    def _disconnect(self, client: "Client") -> None:
        with self._lock, contextlib.suppress(OSError):
            if self._client is client:
                self._client = None
                client.close(timeout=1)


def check_address(address: str, certificates: Certificates | None) -> None:
    """Dask runs whatever it is sent, both ways, so only this machine is trusted without certificates."""
    try:
        url = urlsplit(address if "://" in address else f"tcp://{address}")
        host = url.hostname if url.port and url.scheme in ("tcp", "tls") else None
    except ValueError:
        host = None
    if not host:
        raise Refusal("CHATTERGRAM_SCHEDULER is not a scheduler's address. Write it as tls://HOST:PORT.")
    if url.scheme == "tcp" and (certificates or not is_loopback(host)):
        raise Refusal(
            "A scheduler needs TLS unless it is on this machine's loopback and no certificate is set, "
            "because Dask runs whatever it is sent. Write CHATTERGRAM_SCHEDULER as tls://HOST:PORT."
        )
    if url.scheme == "tls" and not certificates:
        raise Refusal(
            "A tls:// scheduler needs certificates. "
            "Set CHATTERGRAM_SCHEDULER_CA and CHATTERGRAM_SCHEDULER_CERTIFICATE to their PEM files."
        )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class _Parcel:
    """Dask walks through containers and logs its arguments. A plain object keeps the text out of both."""

    def __init__(self, work: Work, snapshot: Any) -> None:
        self.work = work
        self.snapshot = snapshot


def _call(parcel: _Parcel, key: str) -> bytes:
    """On a worker. Errors come back as values, because Dask would log their messages."""
    from distributed import Variable, get_client, get_worker

    tasks = get_worker().state.tasks
    latest = Variable(key, get_client())

    def send(report: tuple[str, float | None]) -> None:
        # Dask cannot interrupt a thread. It marks the task when the bot cancels it or dies.
        if key not in tasks or tasks[key].state == "cancelled":
            raise Cancelled
        latest.set(report)

    try:
        return pickle.dumps((call_on_worker(parcel.work, parcel.snapshot, send), None))
    except Cancelled:
        latest.delete()
        return b""
    except Exception as error:
        return pickle.dumps((None, error))
