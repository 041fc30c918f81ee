#!/usr/bin/env bash
# Runs programs on three real hosts, made of network namespaces, with two, one and three ranks.
# Usage: hosts_test.sh MPIEXEC PROGRAM...   It needs root, iproute2 and MPICH's launcher.
set -euo pipefail

# Everything is made inside namespaces of this test's own, and vanishes with it.
if [[ ${1:-} != --inside ]]; then
  exec timeout 600 unshare --net --mount --uts "$0" --inside "$@"
fi
mpiexec=$2
shift 2

mount -t tmpfs run /run
ip link set lo up
ip link add switch type bridge
ip address add 10.77.0.100/24 dev switch
ip link set switch up
echo "127.0.0.1 localhost" >/run/hosts
for host in 1 2 3; do
  ip netns add "host$host"
  ip link add "port$host" type veth peer name eth0 netns "host$host"
  ip link set "port$host" master switch up
  ip -n "host$host" address add "10.77.0.$host/24" dev eth0
  ip -n "host$host" link set eth0 up
  ip -n "host$host" link set lo up
  echo "10.77.0.$host host$host" >>/run/hosts
done
mount --bind /run/hosts /etc/hosts

# Stands in for ssh. Each host has its own name and its own /dev/shm.
cat >/run/enter <<'END'
#!/usr/bin/env bash
while [[ $1 == -* ]]; do shift; done
host=$1
shift
exec ip netns exec "$host" unshare --uts --ipc --mount \
  sh -c "hostname $host && mount -t tmpfs shm /dev/shm && exec $*"
END
chmod +x /run/enter

for program in "$@"; do
  ICC_LOG=1 UCX_TLS=tcp,self "$mpiexec" -launcher ssh -launcher-exec /run/enter -iface switch \
    -hosts host1:2,host2:1,host3:3 -n 6 "$program" >/run/log 2>&1 &
  launcher=$!

  # Over TCP, MPICH 4.0.2 sometimes hangs in MPI_Finalize, after the tests have given their verdict.
  until grep -qs ' tests ran on ' /run/log || ! kill -0 "$launcher" 2>/dev/null; do sleep 0.5; done
  kill "$launcher" 2>/dev/null || true
  wait "$launcher" || true
  grep -v '^icc: ' /run/log
  grep -q ' tests ran on 6 ranks, of which 0 failed' /run/log
  grep -q "the 2 ranks on world rank 0's node use shared memory" /run/log
  grep -q "the 3 ranks on world rank 3's node use shared memory" /run/log
done
