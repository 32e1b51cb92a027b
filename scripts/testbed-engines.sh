# Sourced by scripts/testbed: how each engine is installed and started. All of them join the registry's network.

known_engines='docker-classic docker-containerd podman podman-rootless'
# Debian's testing suite, since the stable one has no Docker that looks an image up by platform.
newer_suite=forky
newer_root=$bed/$newer_suite
rootless_uid=1000

install_newer_engines() {
  [ ! -e "$newer_root/installed" ] || return 0
  echo "Installing Docker and Podman from Debian $newer_suite" >&2
  bootstrap $newer_suite "$newer_root" ca-certificates,catatonit,docker.io,iproute2,netavark,podman,procps,uidmap
  chroot "$newer_root" useradd --uid $rootless_uid --create-home rootless
  # The sockets are in the cache, which is usually under /root.
  chmod 755 "$newer_root/root"
  touch "$newer_root/installed"
}

# Starts a service whose root is the newer Debian. A runtime cannot make containers inside a mere chroot.
start_in_newer_root() {
  local name=$1
  shift
  install -d "$newer_root$run" "$newer_root/machine"
  start_service "$name" nsenter --net="$(network)" unshare --mount sh -ec '
    root=$1 run=$2 && shift 2
    mount --bind "$root" "$root" && cd "$root"
    for folder in /proc /sys "$run"; do mount --rbind "$folder" ".$folder"; done
    mount --rbind /dev dev && mount -t tmpfs tmpfs dev/shm && mount -t tmpfs -o mode=755 tmpfs run
    echo "127.0.0.1 localhost" >etc/hosts
    pivot_root . machine && umount --lazy /machine && mount --make-rshared /
    exec "$@"' "$name" "$newer_root" "$run" "$@"
}

docker_options() {
  echo "$2" >"$run/$1.json"
  options=(--config-file "$run/$1.json" --pidfile "$run/$1.own-pid" --host "unix://$run/$1.sock"
    --iptables=false --ip6tables=false --ip-masq=false --shutdown-timeout 1)
}

start_docker-classic() {
  local options
  docker_options docker-classic '{}'
  # The mount namespace keeps the engine's mounts, and its fixed paths under /run, apart from the machine's.
  start_service docker-classic nsenter --net="$(network)" unshare --mount sh -ec '
    for folder in /run/containerd /run/docker; do mkdir -p $folder && mount -t tmpfs tmpfs $folder; done
    exec "$@"' docker-classic dockerd "${options[@]}" --data-root "$bed/data" --exec-root /run/docker
}

start_docker-containerd() {
  local options
  install_newer_engines
  # Only one engine of a network can have the default bridge.
  nsenter --net="$(network)" sh -ec '
    ip link show docker1 || { ip link add docker1 type bridge && ip address add 172.18.0.1/16 dev docker1; }' >/dev/null 2>&1
  docker_options docker-containerd '{ "features": { "containerd-snapshotter": true }, "bridge": "docker1" }'
  start_in_newer_root docker-containerd dockerd "${options[@]}"
}

configure_podman() {
  local files processes
  files=$(ulimit -Hn) processes=$(ulimit -Hu | sed s/unlimited/-1/)
  install_newer_engines
  # Podman's default limits can be higher than this machine lets anyone set.
  cat >"$newer_root/etc/containers/containers.conf" <<TOML
containers = { default_ulimits = ["nofile=$files:$files", "nproc=$processes:$processes"] }
engine = { cgroup_manager = "cgroupfs", events_logger = "file" }
network = { firewall_driver = "none" }
TOML
  # Docker speaks plain HTTP to a registry on localhost, and Podman must be told to.
  printf '[[registry]]\nlocation = "localhost:%s"\ninsecure = true\n' 5000 5001 >"$newer_root/etc/containers/registries.conf"
}

# Its containers would outlive the service, but they end with its pid namespace.
start_podman_service() {
  local name=$1 script=$2
  shift 2
  configure_podman
  # crun refuses a machine that has both versions of cgroups mounted.
  start_in_newer_root "$name" unshare --pid --fork --kill-child --mount-proc catatonit -- \
    sh -ec "umount --quiet /sys/fs/cgroup/unified || true; $script" "$name" podman system service --time 0 "$@"
}

start_podman() {
  start_podman_service podman 'exec "$@"' "unix://$run/podman.sock"
}

start_podman-rootless() {
  install -d -o $rootless_uid "$run/rootless"
  ln -sfn rootless/podman.sock "$run/podman-rootless.sock"
  start_podman_service podman-rootless "install -d -m 700 -o $rootless_uid /run/user /run/user/$rootless_uid
    export HOME=/home/rootless XDG_RUNTIME_DIR=/run/user/$rootless_uid
    exec setpriv --reuid rootless --regid rootless --init-groups \"\$@\"" "unix://$run/rootless/podman.sock"
}
