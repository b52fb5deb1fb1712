#!/usr/bin/env bash
# Installs the committed tree into clean Debian roots, as docs/install.md says to: from a checkout,
# then from a bundle with no network. It takes minutes, root, debootstrap and about 5 GB, so it is
# not part of `make test`. systemd is not booted in these roots.
#
#   tests/deploy/clean_root.sh FOLDER [SUITE]
set -euo pipefail
work=$(realpath "$1")
suite=${2:-bookworm}
project=$(dirname "$(realpath "$0")")/../..

new_root() {
  rm -rf "${work:?}/$1"
  cp -a "$work/base" "$work/$1"
  # For a network that inspects TLS.
  mkdir -p "$work/$1/usr/local/share"
  cp -r /usr/local/share/ca-certificates "$work/$1/usr/local/share"
  mkdir "$work/$1/root/edged"
  git -C "$project" archive HEAD | tar -x -C "$work/$1/root/edged"
}

# Runs a step of inside.sh. Its mounts and processes end with it.
inside() {
  local root=$work/$1 step=$2
  shift 2
  echo "== $step"
  unshare --mount --pid --fork --kill-child --mount-proc="$root/proc" "$@" \
    env -i HOME=/root LANG=C.UTF-8 PATH=/usr/local/bin:/usr/sbin:/usr/bin \
    chroot "$root" bash /root/edged/tests/deploy/inside.sh "$step"
}

[ -d "$work/base" ] || debootstrap --variant=minbase "$suite" "$work/base"

new_root online
inside online from_a_checkout
inside online arm64_resolves

new_root offline
mv "$work/online/root/bundle.tar" "$work/offline/root"
inside offline from_a_bundle --net
echo "Every step passed."
