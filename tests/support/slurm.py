"""A Slurm cluster of one node, with its own daemons, key, sockets and folders, on the loopback.

It runs as the present user, uses no cgroup, and reads nothing of a Slurm that the machine may have.
"""

import contextlib
import getpass
import ipaddress
import os
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from support.program import TIMEOUT

CONFIG = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
# A requeued job waits until its old credential has expired.
AuthInfo=socket={folder}/munge.socket,cred_expire=10
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
TmpFS={folder}
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=8
PartitionName=all Nodes=ALL Default=YES
"""


def wait_until(condition, what):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.2)


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        return {"controller_port": a.getsockname()[1], "node_port": b.getsockname()[1]}


class Cluster:
    def __init__(self, folder):
        self.folder = folder
        self.settings = {
            "SLURM_CONF": str(folder / "slurm.conf"),
            "PATH": f"{os.environ['PATH']}:/usr/sbin",
        }

    def environment(self):
        """Without what an enclosing job or the user's defaults would tell Slurm's commands."""
        prefixes = ("SLURM", "SBATCH", "SRUN", "SQUEUE", "SINFO", "SCANCEL")
        kept = {name: value for name, value in os.environ.items() if not name.startswith(prefixes)}
        return kept | self.settings

    def run(self, *command, folder=None, check=True, **environment):
        result = subprocess.run(
            command,
            cwd=folder or self.folder,
            env=self.environment() | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=TIMEOUT,
            check=False,
        )
        assert not check or result.returncode == 0, result.stdout
        return result.stdout.strip()

    @contextlib.contextmanager
    def daemon(self, *command):
        with (self.folder / f"{command[0]}.log").open("w") as log:
            process = subprocess.Popen(
                command, cwd=self.folder, env=self.environment(), stdout=log, stderr=log
            )
        try:
            yield
        finally:
            process.terminate()
            process.wait(TIMEOUT)

    def job(self, number, field):
        """A field of squeue's --Format, such as State or RestartCnt."""
        return self.run("squeue", "-h", "--states=all", f"--jobs={number}", f"--Format={field}")

    def wait_for_end(self, number):
        ends = ("COMPLETED", "FAILED", "CANCELLED", "TIMEOUT")
        wait_until(lambda: self.job(number, "State") in ends, f"the end of job {number}")
        return self.job(number, "State")

    def cancel_all(self):
        self.run("scancel", "--partition=all")
        wait_until(lambda: self.run("squeue", "-h") == "", "an empty queue")


@contextlib.contextmanager
def running_cluster():
    host = socket.gethostname()
    # Slurm can listen only on all addresses, or on that of the host's name.
    address = ipaddress.ip_address(socket.gethostbyname(host))
    assert address.is_loopback, f"give {host} a loopback address in /etc/hosts; it has {address}"
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        folder.chmod(0o755)
        for name in ("state", "spool"):
            (folder / name).mkdir()
        settings = {"host": host.split(".")[0], "user": getpass.getuser(), "folder": folder}
        config = CONFIG.format(**settings, **free_ports())
        (folder / "slurm.conf").write_text(config.replace("127.0.0.1", str(address)))
        # Unlike that of v2, this plugin sets nothing up until it is used.
        (folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
        (folder / "mpi.conf").write_text(f"PMIxCliTmpDirBase={folder}\n")
        cluster = Cluster(folder)
        cluster.run("mungekey", f"--keyfile={folder}/munge.key")
        files = {"key-file": "key", "socket": "socket", "pid-file": "pid", "seed-file": "seed"}
        flags = [f"--{flag}={folder}/munge.{name}" for flag, name in files.items()]
        stack.enter_context(cluster.daemon("munged", "--foreground", *flags))
        wait_until((folder / "munge.socket").exists, "munged")
        stack.enter_context(cluster.daemon("slurmctld", "-D"))
        stack.enter_context(cluster.daemon("slurmd", "-D"))
        wait_until(lambda: cluster.run("sinfo", "-ho%T", check=False) == "idle", "an idle node")
        yield cluster
