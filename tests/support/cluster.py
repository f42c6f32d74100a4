"""A real Dask scheduler and worker processes on loopback, started as docs/hosting.md starts them."""

import contextlib
import datetime
import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from bot.jobs.cluster import Certificates
from tests.support.waiting import until

ROOT = Path(__file__).parents[2]


def make_certificate(path):
    """A self-signed certificate and its key in one file."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, path.stem)])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem = serialization.Encoding.PEM
    path.write_bytes(
        builder.sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return path


@dataclass
class Cluster:
    folder: Path
    certificates: Certificates | None
    scheduler: subprocess.Popen
    address: str
    workers: list = field(default_factory=list)

    def living_workers(self):
        return [worker for worker in self.workers if worker.poll() is None]


@contextlib.contextmanager
def dask_cluster(folder, workers=2, tls=True):
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    certificates = None
    if tls:
        pem = make_certificate(folder / "cluster.pem")
        certificates = Certificates(pem, pem)
        common += ["--protocol", "tls", "--tls-ca-file", pem, "--tls-cert", pem]
    with contextlib.ExitStack() as stack:
        log = stack.enter_context((folder / "log").open("wb"))

        def start(*arguments):
            command = [sys.executable, "-m", "tests.support.loopback", "dask", *arguments, *common]
            process = stack.enter_context(subprocess.Popen(command, cwd=ROOT, stdout=log, stderr=log))
            stack.callback(process.kill)
            return process

        contact = folder / "scheduler.json"
        scheduler = start("scheduler", "--port", "0", "--scheduler-file", contact)
        until(lambda: contact.exists() and contact.read_text().endswith("}"))
        cluster = Cluster(folder, certificates, scheduler, json.loads(contact.read_text())["address"])
        options = ["--nthreads", "1", "--memory-limit", "0", "--no-nanny", "--local-directory", folder]
        cluster.workers += [start("worker", cluster.address, *options) for _ in range(workers)]
        yield cluster
