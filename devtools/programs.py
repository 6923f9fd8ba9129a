"""Installs the servers from conda-forge and Maven Central, with no Docker and no root."""

import asyncio
import hashlib
import os
import shutil
import subprocess
from collections.abc import Callable
from functools import cache
from pathlib import Path

import filelock
import rattler

CONDA_PACKAGES = ["mediamtx 1.*", "postgresql 17.*", "redis-server 8.*", "openjdk 21.*", "maven 3.9.*", "grpcurl 1.*"]
DEPLOY_PACKAGES = ["etcd 3.*", "kubernetes-server 1.*", "kubernetes-client 1.*", "docker-compose"]
DEPLOY_PROGRAMS = ("etcd", "kube-apiserver", "kubectl", "docker-compose")
KAFKA_POM = Path(__file__).parent / "kafka-pom.xml"
SYSTEM_TRUST = Path("/etc/ssl/certs/java/cacerts")
"""Holds a company's own certificate authority, which conda-forge's Java would not know."""
IS_ROOT = os.geteuid() == 0
# PostgreSQL will not run as root, and the user that it then runs as may not be able to enter the checkout.
FOLDER = Path("/var/cache/seamwatch-tools") if IS_ROOT else Path(__file__).parents[1] / ".tools"


def program(name: str) -> Path:
    return _conda_prefix(for_deploying=name in DEPLOY_PROGRAMS) / "bin" / name


@cache
def chromium() -> str:
    """conda-forge has none, so it comes from Debian."""
    if not shutil.which("chromium"):
        for command in (["update"], ["install", "--yes", "--no-install-recommends", "chromium", "fonts-dejavu-core"]):
            subprocess.run(
                [*["sudo"] * (not IS_ROOT), "apt-get", "-qq", *command], check=True, stdout=subprocess.DEVNULL
            )
    return shutil.which("chromium") or "chromium"


@cache
def kafka_libraries() -> Path:
    def fetch(folder: Path) -> None:
        goal = [
            "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies",
            f"-DoutputDirectory={folder}",
        ]
        java = {"JAVA_HOME": str(_conda_prefix() / "lib" / "jvm")}
        if SYSTEM_TRUST.exists():
            java["MAVEN_OPTS"] = f"-Djavax.net.ssl.trustStore={SYSTEM_TRUST} {os.environ.get('MAVEN_OPTS', '')}"
        subprocess.run([program("mvn"), "-q", "-B", "-f", KAFKA_POM, *goal], check=True, env=os.environ | java)

    return _install_once("kafka", KAFKA_POM.read_text(), fetch)


@cache
def _conda_prefix(*, for_deploying: bool = False) -> Path:
    packages = DEPLOY_PACKAGES if for_deploying else CONDA_PACKAGES

    async def install(folder: Path) -> None:
        records = await rattler.solve(["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, folder, show_progress=False)

    return _install_once("conda", repr(packages), lambda folder: asyncio.run(install(folder)))


def _install_once(name: str, recipe: str, install: Callable[[Path], None]) -> Path:
    folder = FOLDER / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:8]}"
    FOLDER.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(FOLDER / f"{name}.lock"):
        if not (folder / "complete").exists():
            shutil.rmtree(folder, ignore_errors=True)
            install(folder)
            (folder / "complete").touch()
    return folder


if __name__ == "__main__":
    print(f"Servers are in {kafka_libraries().parent}, with {program('kubectl').name}; the browser is {chromium()}")
