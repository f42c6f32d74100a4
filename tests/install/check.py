"""Installs Chattergram as a user would, away from the checkout, and talks to it.

python -m tests.install.check wheel    # built from the source distribution
python -m tests.install.check git      # the last commit, by URL
"""

import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).parents[2]
CONVERSATION = {
    "generate the seed=1": "text",
    "perplexity the function returns a value": "perplexity",
    "topics 4": "topics",
    "stats": "types",
    "generate model=gru IAGO": "text",
}


def install(source, folder):
    """The new environment's folder of programs."""
    if source == "wheel":
        subprocess.run([sys.executable, "-m", "build", "--quiet", "--outdir", folder, ROOT], check=True)
        (package,) = folder.glob("*.whl")
    else:
        package = f"git+{ROOT.as_uri()}"
    venv.create(folder / "venv")
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    pip = [sys.executable, "-m", "pip", "--python", folder / "venv", "install", "--quiet", "--no-compile"]
    subprocess.run([*pip, "--constraint", ROOT / "requirements" / "run.txt", package], check=True)
    return programs


def seal(packages):
    """Make the packages read-only. Root ignores that, so a file also blocks the place of each
    cache folder."""
    for folder in [path for package in packages for path in package.glob("**/")]:
        (folder / "__pycache__").touch()
        folder.chmod(0o555)


def contents(packages):
    return {path: path.stat().st_mtime_ns for package in packages for path in package.rglob("*")}


def check(source, folder):
    programs = install(source, folder)
    site = next((folder / "venv").glob("**/site-packages"))
    packages = [site / name for name in ("bot", "config", "lm")]
    seal(packages)
    before, home = contents(packages), folder / "home"
    home.mkdir()
    kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    chat = subprocess.run(
        [programs / "chattergram", "--data", home / "data", "--out", home / "out", "--json", "chat"],
        input="".join(f"!{line}\n" for line in CONVERSATION),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        cwd=home,
        env=kept | {"HOME": str(home), "USERPROFILE": str(home), "PYTHONUTF8": "1"},
        check=True,
    )
    for (line, key), printed in zip(CONVERSATION.items(), chat.stdout.splitlines(), strict=True):
        assert json.loads(printed).get(key), f"{line} gave {printed}"
    assert any((home / "out").glob("*.png")), "No picture was drawn"
    assert any(home.rglob("*.nbi")), "The compiled kernels were not kept in the user's cache"
    assert contents(packages) == before, "The package folder was written to"
    print(f"The {source} install answers all {len(CONVERSATION)} commands from a read-only package folder.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check(sys.argv[1], Path(scratch))
