#!/usr/bin/env bash
# The steps that clean_root.sh runs inside a clean root.
set -Eeuo pipefail
cd /root
install=edged-bundle/deploy/install

refused() { if "$@"; then echo "this should have failed: $*" && exit 1; fi; }

# Until a shell command succeeds.
await() { timeout 400 bash -c "until $*; do sleep 1; done"; }

# Simulated people, in root's private home.
save_people() {
  (cd edged/tests && /opt/edged/current/bin/python -B -c "
import pathlib
from rig import people
people.save_residents(pathlib.Path('/root/people'))
for visit in range(10, 30):
    people.save(pathlib.Path('/root/probes'), 3, visit)")
  chmod -R go= /root
}

holds_no_key() { [ -z "$(find /var/lib/edged/*/state -maxdepth 1 -name '*.key')" ]; }

# --- With the network, and no init

from_a_checkout() {
  edged/deploy/install gate north
  systemctl is-enabled edged@north
  systemd-analyze verify --recursive-errors=no edged@north.service
  refused edged/deploy/install gate north
  edged person add ada
  holds_no_key
  [ -z "$(find /var/lib/edged -mindepth 1 ! -user edged)" ]
  edged/deploy/install bundle bundle.tar
}

arm64_resolves() {
  local extras
  extras=$(sed -n 's/^EXTRAS=//p' edged/deploy/install)
  python3 -m venv uv && uv/bin/pip install --quiet uv
  # Only these two are compiled on the controller; everything else has to come as a wheel.
  for python in 3.11 3.13; do
    # shellcheck disable=SC2086
    SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt uv/bin/uv pip compile edged/pyproject.toml \
      --extra ${extras//,/ --extra } --python-version $python --python-platform aarch64-manylinux_2_36 \
      --only-binary :all: --no-binary systemd-python --no-binary freenect \
      --no-python-downloads --no-annotate --no-header |
      tr '\n' ' '
  done
}

make_bootable() {
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    systemd-sysv dbus >/dev/null
}

# --- Booted, with no network. Each step is a boot of its own, and goes on from the last.

north=/etc/edged/north/edged.toml

logged() { await "journalctl -qb $* | grep ."; }

shown() { systemctl show -P "$1" edged@north; }

relay_says() { await "tail -n 1 relay.log | grep -w $1"; }

plug_in_relay() {
  PYTHONUNBUFFERED=1 edged simulate relay /var/lib/edged/north/relay >relay.log &
  await "[ -e /var/lib/edged/north/relay ]"
}

admits() {
  local since unused=(probes/*)
  since=$(date +@%s.%6N)
  install -m 0640 "${unused[0]}" /etc/edged/north/inbox
  rm "${unused[0]}" # a sample opens the door once
  logged --since "$since" EDGED_GATE=north EDGED_DECISION=accept
}

a_gate_runs() {
  local daemon
  $install gate north
  refused command -v gcc
  holds_no_key
  refused runuser -u edged -- cat /etc/edged/north/keys/store.key
  save_people
  edged enroll --from people
  admits

  cp $north good.toml
  echo "misspelt = 1" >>$north
  systemctl reload edged@north
  await "systemctl show -P StatusText edged@north | grep refused"
  plug_in_relay
  printf '[console]\n[door]\ndriver = "lcus"\nport = "%s"\nunlock_seconds = 60\n' \
    /var/lib/edged/north/relay | cat good.toml - >$north
  systemctl reload edged@north
  logged EDGED_GATE=north EDGED_EVENT=reloaded
  logged EDGED_GATE=north -g console.is.at
  edged events --verify

  # The relay would stay on for 60 s, and with no restart only ExecStopPost can lock it.
  mkdir -p /run/systemd/system/edged@north.service.d
  printf '[Service]\nRestart=no\n' >/run/systemd/system/edged@north.service.d/once.conf
  systemctl daemon-reload
  edged unlock
  relay_says UNLOCKED
  # Frozen first, or the door's process might see the daemon die and lock by itself.
  systemctl kill --signal STOP edged@north
  systemctl kill --signal KILL edged@north
  relay_says locked
  rm -r /run/systemd/system/edged@north.service.d
  systemctl daemon-reload
  edged people | grep p3

  mv /etc/edged/north/keys/store.key .
  refused systemctl start edged@north
  logged -u edged@north -g store.key.is.missing
  mv store.key /etc/edged/north/keys
  systemctl restart edged@north

  daemon=$(shown MainPID)
  kill -STOP "$daemon"
  logged -u edged@north -g Watchdog.timeout
  await "! kill -0 $daemon && systemctl is-active edged@north"
  admits
  cp good.toml $north
}

# A bundle whose edged adds a table to the store, and then can run a hub but not a gate.
break_bundle() {
  rm -rf broken
  cp -al edged-bundle broken
  (
    cd broken
    wheel=$(echo wheels/edged-*.whl)
    python3 -m zipfile -e "$wheel" unpacked
    echo 'MIGRATIONS = (*MIGRATIONS, "CREATE TABLE newer (x);")' >>unpacked/edged/store/schema.py
    echo 'Decider = None' >>unpacked/edged/daemon/gate/decider.py
    rm "$wheel" SHA256SUMS
    python3 -m zipfile -c "$wheel" unpacked/*
    sha256sum "$wheel" >SHA256SUMS
  )
}

upgrades() {
  local before
  before=$(readlink /opt/edged/current)
  admits
  echo "misspelt = 1" >>$north
  refused $install upgrade
  cp good.toml $north

  break_bundle
  refused broken/deploy/install upgrade 2>&1 | grep "the old one is back"
  logged -u edged@north -g NoneType # so it had got past the migration
  [ "$(echo /opt/edged/releases/*)" = "$before" ]
  admits

  $install upgrade
  [ "$(readlink /opt/edged/current)" != "$before" ]
  admits
  edged events --verify
  [ "$(find /var /etc -name 'edged.db*' -size +0 ! -name '*-wal' ! -name '*-shm' | wc -l)" = 1 ]
}

a_fleet_runs() {
  local hub=(--config /etc/edged/hub)
  echo '127.0.0.1 hub.test' >>/etc/hosts
  $install hub --broker hub.test:8883
  systemd-analyze verify --recursive-errors=no edged-hub.service
  edged hub add-gate south --out /var/tmp/south "${hub[@]}"
  $install broker
  $install gate south --from /var/tmp/south
  rm -r /var/tmp/south
  holds_no_key
  edged hub rotate-keys "${hub[@]}"
  edged person add ada --group everywhere "${hub[@]}"
  await "edged people --config /etc/edged/south | grep ada"

  # The hub is lost, and restored on a new install.
  echo "a long passphrase" | edged backup /var/tmp/hub.backup "${hub[@]}"
  systemctl disable --now edged-hub
  rm -r /etc/edged/hub /var/lib/edged/hub
  $install hub --broker hub.test:8883
  echo "a long passphrase" | edged restore /var/tmp/hub.backup "${hub[@]}"
  $install keys hub
  $install broker
  holds_no_key
  edged hub rotate-keys "${hub[@]}"
  edged person add bea --group everywhere "${hub[@]}"
  await "edged people --config /etc/edged/south | grep bea"
  [ -z "$(find /var/lib/edged -mindepth 1 ! -user edged)" ]
}

uninstalls() {
  /opt/edged/current/deploy/install uninstall
  [ ! -e /opt/edged ]
  refused pgrep -u edged
  $install gate north
  admits
  $install uninstall --purge
  refused id edged
  [ -z "$(find /etc /opt /usr/local /var -name '*edged*')" ]
}

an_upgrade_keeps_what_a_hub_has_done() {
  $install hub --broker hub.test:8883
  $install gate north
  break_bundle
  refused broken/deploy/install upgrade 2>&1 | grep "the new version stays"
  systemctl is-active edged-hub
  edged people --config /etc/edged/hub
}

if [ -d /run/systemd/system ]; then trap 'journalctl -qb -n 60 -u "edged*" --no-pager' ERR; fi
"$1"
echo "$1 passed"
