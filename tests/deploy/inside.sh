#!/usr/bin/env bash
# The steps that clean_root.sh runs inside a clean root.
set -euo pipefail
cd /root

refused() { if "$@"; then echo "this should have failed: $*" && exit 1; fi; }

# Until a shell command succeeds.
await() { timeout 900 bash -c "until $*; do sleep 5; done"; }

# Simulated people, in root's private home.
save_people() {
  (cd edged/tests && /opt/edged/current/bin/python -B -c "
import pathlib
from rig import people
people.save_residents(pathlib.Path('/root/people'))
people.save(pathlib.Path('/root/probes'), 3)")
  chmod -R go= /root
}

recognises() {
  edged identify mmw_body=/root/probes/mmw_body-3-10.png --json --config /etc/edged/north | grep '"p3"'
}

# As the unit runs it: the service's user, no capabilities, and an install that it cannot write.
decides_as_the_service() {
  install -d -o edged /var/cache/edged/north
  rm -f log
  (cd / && exec setpriv --reuid edged --regid edged --init-groups env NUMBA_CACHE_DIR=/var/cache/edged/north \
    /opt/edged/current/bin/edged run --config /etc/edged/north/edged.toml) 2>log &
  local daemon=$!
  await "grep is.ready log || ! kill -0 $daemon"
  cat log && kill -0 $daemon
  install -m 0640 probes/mmw_body-3-10.png /etc/edged/north/inbox
  await "grep accept log"
  edged events | grep p3
  kill $daemon
  wait $daemon
}

from_a_checkout() {
  edged/deploy/install gate north
  systemctl is-enabled edged@north
  systemd-analyze verify --recursive-errors=no edged@north.service
  refused edged/deploy/install gate north
  save_people
  edged enroll --from people
  decides_as_the_service
  [ -z "$(find /var/lib/edged -mindepth 1 ! -user edged)" ]

  echo '127.0.0.1 hub.test' >>/etc/hosts
  edged/deploy/install hub --broker hub.test:8883
  systemd-analyze verify --recursive-errors=no edged-hub.service
  edged hub add-gate south --out /var/tmp/south --config /etc/edged/hub
  edged/deploy/install broker
  grep south /etc/mosquitto/edged/acl
  edged/deploy/install gate south --from /var/tmp/south
  edged people --config /etc/edged/south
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

from_a_bundle() {
  local install=edged-bundle/deploy/install before
  tar xf bundle.tar
  $install gate north
  refused command -v gcc
  save_people
  edged enroll --from people

  before=$(readlink /opt/edged/current)
  cp -p /etc/edged/north/edged.toml good.toml
  echo "misspelt = 1" >>/etc/edged/north/edged.toml
  refused $install upgrade
  [ "$(echo /opt/edged/releases/*)" = "$before" ]
  cp good.toml /etc/edged/north/edged.toml
  $install upgrade
  [ "$(readlink /opt/edged/current)" != "$before" ]
  decides_as_the_service

  /opt/edged/current/deploy/install uninstall
  [ ! -e /opt/edged ]
  $install gate north
  recognises
  $install uninstall --purge
  refused id edged
  [ -z "$(find /etc /opt /usr/local /var -name '*edged*')" ]
}

make_bootable() {
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    linux-image-cloud-amd64 systemd-sysv dbus >/dev/null
  systemctl disable edged@north edged@south edged-hub
  rm -rf bundle.tar uv /var/cache/edged /var/lib/apt/lists/*
}

logged() { await "journalctl -q $* | grep ."; }

# With systemd as init, and a serial port as the relay. Letters sent there mark the order of things.
booted() {
  local config=/etc/edged/south/edged.toml
  trap 'journalctl -q -u "edged*" -u mosquitto --no-pager' EXIT
  printf '[door]\ndriver = "lcus"\nport = "/dev/ttyS1"\nunlock_seconds = 60\n' >>$config
  systemctl start edged-hub edged@south
  refused runuser -u edged -- cat /etc/edged/south/keys/client.key
  logged -u edged@south -g connected.to.the.broker

  cp $config good.toml
  echo "misspelt = 1" >>$config
  systemctl reload edged@south
  await "systemctl show -P StatusText edged@south | grep refused"
  cp good.toml $config
  systemctl reload edged@south
  logged EDGED_GATE=south EDGED_EVENT=reloaded

  mkdir -p /run/systemd/system/edged@south.service.d
  printf '[Service]\nRestart=no\n' >/run/systemd/system/edged@south.service.d/once.conf
  systemctl daemon-reload
  edged unlock --config $config
  printf K >/dev/ttyS1
  systemctl kill --signal KILL edged@south
  logged -u edged@south -g Failed.with.result
  printf E >/dev/ttyS1
  systemctl stop edged-hub

  systemctl start edged@north
  install -m 0640 probes/mmw_body-3-10.png /etc/edged/north/inbox
  # Any decision: under emulation it may be too_late.
  logged EDGED_GATE=north -g score
  sleep 70
  [ "$(systemctl show -P NRestarts edged@north)" = 0 ]
  echo "The booted machine passed."
}

"$1"
