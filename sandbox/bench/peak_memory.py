"""peak_memory.py FOLDER COMMAND...: runs one rank, and writes its peak bytes to FOLDER/peakRANK."""

import os
import sys


def main() -> int:
    folder, *command = sys.argv[1:]
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    # MPICH's and Open MPI's names. A process that no launcher started is rank 0 of its own job.
    rank = os.environ.get("PMI_RANK") or os.environ.get("OMPI_COMM_WORLD_RANK", "0")
    unit = 1 if sys.platform == "darwin" else 1024
    with open(os.path.join(folder, f"peak{rank}"), "w") as file:
        file.write(str(usage.ru_maxrss * unit))
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(main())
