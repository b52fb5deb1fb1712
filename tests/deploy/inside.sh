#!/usr/bin/env bash
# The steps that clean_root.sh runs inside a clean root.
set -euo pipefail
cd /root

refused() { if "$@"; then echo "this should have failed: $*" && exit 1; fi; }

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
  (cd / && exec setpriv --reuid edged --regid edged --init-groups env NUMBA_CACHE_DIR=/var/cache/edged/north \
    /opt/edged/current/bin/edged run --config /etc/edged/north/edged.toml) 2>log &
  timeout 600 grep -m1 "is ready" <(tail -f log)
  install -m 0640 probes/mmw_body-3-10.png /etc/edged/north/inbox
  timeout 60 grep -m1 "accept (match)" <(tail -f log)
  edged events | grep p3
  kill $!
  wait $!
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

  edged/deploy/install hub --broker localhost:8883
  systemd-analyze verify --recursive-errors=no edged-hub.service
  edged hub add-gate south --out /var/tmp/south --config /etc/edged/hub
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
      --only-binary :all: --no-binary systemd-python --no-binary freenect --no-annotate --no-header |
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

"$1"
