#!/usr/bin/env bash
# Runs the demo as a real Slurm array of 4 tasks, kills and requeues one, and compares the exports with a local run's.
# Usage, as root: scripts/check_slurm.sh PATH_TO_RIGLINE. It needs slurmctld, slurmd, slurm-client and iproute2.
set -euo pipefail
rigline=$(realpath "$1")

# This cluster has no authentication, so it gets a network of its own.
if [ "${2:-}" != --isolated ]; then
  exec unshare -n "$0" "$rigline" --isolated
fi
ip link set lo up
ip addr add 127.0.0.2/8 dev lo

work=$(mktemp -d)
cd "$work"
export SLURM_CONF=$work/slurm.conf RIGLINE_CACHE=$work/cache
printf '%s\n' ClusterName=test SlurmctldHost=localhost AuthType=auth/none CredType=cred/none \
  ProctrackType=proctrack/linuxproc SelectType=select/cons_tres SelectTypeParameters=CR_CPU \
  SlurmdParameters=config_overrides {StateSaveLocation,SlurmdSpoolDir}="$work" \
  SlurmctldPidFile="$work/c" SlurmdPidFile="$work/d" \
  'NodeName=localhost CPUs=4' 'PartitionName=p Nodes=ALL Default=YES' >slurm.conf

wait_until() {
  local deadline=$((SECONDS + 300))
  until "$@"; do
    [ $SECONDS -lt $deadline ] || { echo "gave up waiting for: $*" >&2; return 1; }
    sleep 0.1
  done
}
has_no_jobs() { [ -z "$(squeue -h)" ]; }
is_pending() { [ "$(squeue -h -j "$1" -o %T)" = PENDING ]; }
has_a_take_of() { grep -qs "$1" "$farm"/.rigline/results/*.json; }
stop() {
  scancel --partition=p || true
  wait_until has_no_jobs || true
  scontrol shutdown || kill "${daemons[@]}"
  wait
  rm -rf "$work"
}

slurmctld -D >slurmctld.log 2>&1 &
daemons=($!)
slurmd -D -N localhost >slurmd.log 2>&1 &
daemons+=($!)
trap stop EXIT

farm="the farm's copy"
for project in local "$farm"; do
  "$rigline" init --demo "$project"
  # Enough takes of the humanoid that its task can be caught in the middle.
  sed -i 's/^        wave: .*/&\n      takes: 10/' "$project/pipeline.yaml"
done
"$rigline" run --project local | tail -1

wait_until sinfo >/dev/null
jobs=$("$rigline" farm slurm --shards 4 --project "$farm" --json)
array=$(sed -n 's/.*"array": "\([0-9]*\)".*/\1/p' <<<"$jobs")
gather=$(sed -n 's/.*"gather": "\([0-9]*\)".*/\1/p' <<<"$jobs")

# The humanoid is the third asset, so it is the third task's.
task=${array}_3
wait_until has_a_take_of "a person"
scontrol requeue "$task"
wait_until is_pending "$task"
[ ! -e "$farm/out/humanoid.glb" ] || { echo "the task ended before it was killed" >&2; exit 1; }
scontrol update JobId="$task" StartTime=now
wait_until has_no_jobs

logs=$farm/.rigline/farm
grep -v '^warning' "$logs/$task.log" "$logs/$gather.log"
grep -q 'DUE TO JOB REQUEUE' "$logs/$task.log"
grep -q 'made 0 takes, wrote 0 files' "$logs/$gather.log"
diff -r local/out "$farm/out"
echo "Slurm's $(find "$farm/out" -type f | wc -l) exports equal those of a local run"
