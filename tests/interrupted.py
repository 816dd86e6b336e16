"""Runs a command that is killed, or finds the disk full, at its Nth change to the project.

Usage: interrupted.py kill|full N PROJECT COMMAND [OPTION...]
The exit status is 0 if it never got that far.
"""

import errno
import os
import sys

from sitegen import cli
from sitegen.system import workers

fault, steps, project, command, *options = sys.argv[1:]
left = int(steps)


def before_each_change(event, arguments):
    global left
    writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    moves = fault == "kill" and event in ("os.rename", "os.remove")
    if (writes or moves) and str(arguments[0]).startswith(project):
        left -= 1
        if left < 0 and fault == "kill":
            os._exit(9)
        if left < 0:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), arguments[0])


workers.usable_cores = lambda: 1
sys.addaudithook(before_each_change)
sys.argv = ["sitegen", command, project, *options]
cli.main()
