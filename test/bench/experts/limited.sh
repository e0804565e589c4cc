#!/bin/sh
# Usage: limited.sh CGROUP MODEL COMMAND...
# Runs a command inside a cgroup. Pages that were cached earlier would not count against its limit, so they go first.
set -e
dd if="$2" iflag=nocache count=0 status=none
echo $$ >"$1/cgroup.procs"
shift 2
exec "$@"
