#!/usr/bin/env bash
# Installs this checkout into clean Debian roots, as docs/install.md says to: from a checkout,
# then from a bundle with no network. It takes minutes, root, debootstrap, ip and about 10 GB, so it
# is not part of `make test`. With qemu-system-x86_64 it then boots the first root, to try the units.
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
  git -C "$project" ls-files --cached --others --exclude-standard |
    tar -c -C "$project" --ignore-failed-read -T - | tar -x -C "$work/$1/root/edged"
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

boot() {
  local root=$work/$1
  inside "$1" make_bootable
  cat >"$root/etc/systemd/system/trial.service" <<END
[Unit]
Requires=multi-user.target
After=multi-user.target
SuccessAction=poweroff-force
FailureAction=poweroff-force
[Service]
Type=oneshot
ExecStart=/bin/bash /root/edged/tests/deploy/inside.sh booted
StandardOutput=file:/dev/ttyS2
END
  mke2fs -q -F -t ext4 -d "$root" "$work/disk" 4G
  echo "== booted"
  timeout 3600 qemu-system-x86_64 -accel tcg -cpu Nehalem -m 2G -nic none -display none -no-reboot \
    -kernel "$root/vmlinuz" -initrd "$root/initrd.img" -drive "file=$work/disk,format=raw,if=virtio" \
    -append "root=/dev/vda rw console=ttyS0 systemd.unit=trial.service" \
    -serial "file:$work/console.log" -serial "file:$work/relay" -serial "file:$work/booted.log"
  cat "$work/booted.log"
  grep -q "The booted machine passed" "$work/booted.log"
  # On, K for the kill, off, E for the unit's end.
  od -An -v -tx1 "$work/relay" | tr -d ' \n' | grep -q a00101a24ba00100a145
}

[ -d "$work/base" ] || debootstrap --variant=minbase "$suite" "$work/base"

new_root online
inside online from_a_checkout
inside online arm64_resolves

new_root offline
mv "$work/online/root/bundle.tar" "$work/offline/root"
# shellcheck disable=SC2016
inside offline from_a_bundle --net sh -c 'ip link set lo up && exec "$@"' with-loopback

if command -v qemu-system-x86_64 >/dev/null; then boot online; else echo "Not booted: no QEMU."; fi
echo "Every step passed."
