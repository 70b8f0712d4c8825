#!/usr/bin/env bash
# Usage: with_slurm.sh COMMAND...
# Runs COMMAND beside a single-node Slurm that listens on a loopback of its own. Needs root.
set -euo pipefail

if [ -z "${INSIDE_SLURM_NAMESPACE:-}" ]; then
    INSIDE_SLURM_NAMESPACE=1 exec unshare --net --mount --pid --fork --mount-proc --kill-child \
        bash "$0" "$@"
fi

ip link set lo up
ip address add 127.0.0.2/8 dev lo # the resolver ignores a host with 127.0.0.1 alone
# Slurm's executor plugin drops SLURM_CONF, so the configuration must be in its usual place.
for folder in /etc/slurm /etc/munge /run /var/log/munge /var/lib/munge /var/spool; do
    mkdir -p $folder
    mount -t tmpfs -o mode=755 tmpfs $folder
done
mkdir -p /run/munge /var/spool/slurmctld /var/spool/slurmd

cat >/etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
StateSaveLocation=/var/spool/slurmctld
SlurmdSpoolDir=/var/spool/slurmd
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
NodeName=$(hostname -s) NodeAddr=127.0.0.1 CPUs=4 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES State=UP
CONF

head -c 1024 /dev/urandom >/etc/munge/munge.key
chmod 400 /etc/munge/munge.key
munged --force
slurmctld
slurmd
timeout 60 bash -c 'until sinfo -h -o %T 2>/dev/null | grep -qx idle; do sleep 0.5; done'

# The daemons end with this process, which is the first of its namespace.
"$@"
