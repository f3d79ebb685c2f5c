#!/bin/sh
# Install or upgrade Notegate on 64-bit Raspberry Pi OS, Bookworm or Trixie:
#
#     sudo systemd/install.sh
#
# It is safe to run again, and never overwrites the config or the state. Each run builds a new
# environment beside the one in use, so a failed upgrade leaves the old version running.
set -eu
umask 022

HERE=$(dirname "$(readlink -f "$0")")
PREFIX=/opt/notegate
CONFIG=/etc/notegate/notegate.toml
BOOT=/boot/firmware

fail() {
    echo "error: $*" >&2
    exit 1
}

check_system() {
    [ $# -eq 0 ] || fail "this takes no arguments: run sudo $0"
    [ "$(id -u)" -eq 0 ] || fail "this needs root: run sudo $0"
    grep -Eq '^VERSION_CODENAME=(bookworm|trixie)$' /etc/os-release ||
        fail "this needs Raspberry Pi OS Bookworm or Trixie"
    [ "$(getconf LONG_BIT)" -eq 64 ] || fail "this needs the 64-bit Raspberry Pi OS"
    [ -f "$BOOT/config.txt" ] || fail "$BOOT/config.txt is missing: this is not Raspberry Pi OS"
    exec 9>/run/notegate-install.lock
    flock --nonblock 9 || fail "another install is running"
}

install_packages() {
    apt-get update
    # These come from apt so that they match the system's libcamera and kernel. The last one
    # replaces python3-rpi.gpio, which has the same module name.
    DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        python3-venv python3-numpy python3-evdev python3-picamera2 python3-rpi-lgpio
}

build_environment() {
    mkdir -p "$PREFIX"
    NEW=$(mktemp -d "$PREFIX/env.XXXXXX")
    trap 'rm -rf "$NEW"' EXIT
    trap 'exit 1' HUP INT TERM
    chmod 755 "$NEW"
    /usr/bin/python3 -m venv --system-site-packages "$NEW"
    # apt's camera modules are built for the system's numpy, and break with any other.
    numpy=$("$NEW/bin/python" -c 'import numpy; print(numpy.__version__)')
    "$NEW/bin/pip" install --prefer-binary "numpy==$numpy" "$(dirname "$HERE")"
}

install_account() {
    install -D -m 644 "$HERE/user.conf" /etc/sysusers.d/notegate.conf
    systemd-sysusers notegate.conf
    [ -d /var/lib/notegate ] || install -d -m 750 -o notegate -g notegate /var/lib/notegate
    # Other users may not read the config, since it can hold the eSSP key.
    [ -e "$CONFIG" ] || install -D -m 640 -g notegate "$HERE/notegate.toml" "$CONFIG"
}

# Comes before anything in use is changed: the new version must accept the config.
check_config() {
    WIRING=$("$NEW/bin/notegate" doctor --config "$CONFIG" --boot-settings)
}

install_system_files() {
    install -D -m 644 "$HERE/70-notegate.rules" /etc/udev/rules.d/70-notegate.rules
    install -D -m 644 "$HERE/watchdog.conf" /etc/systemd/system.conf.d/notegate.conf
    install -D -m 644 "$HERE/notegate.service" /etc/systemd/system/notegate.service
    systemctl enable notegate.service
}

install_boot_settings() {
    settings=$(cat "$HERE/boot.txt" && echo "$WIRING")
    if [ ! -f "$BOOT/notegate.txt" ] || [ "$settings" != "$(cat "$BOOT/notegate.txt")" ]; then
        echo "$settings" >"$BOOT/notegate.txt"
        touch /run/notegate-needs-reboot
    fi
    if ! grep -q '^include notegate\.txt' "$BOOT/config.txt"; then
        printf '\n[all]\ninclude notegate.txt\n' >>"$BOOT/config.txt"
        touch /run/notegate-needs-reboot
    fi
}

systemd_is_running() {
    [ -d /run/systemd/system ]
}

switch_over() {
    sync
    if systemd_is_running; then
        systemctl daemon-reload
        systemctl stop notegate.service
    fi
    trap - EXIT
    ln -sfn "$NEW" "$PREFIX/next"
    mv -T "$PREFIX/next" "$PREFIX/current"
    ln -sf "$PREFIX/current/bin/notegate" "$PREFIX/current/bin/notegate-calibrate" /usr/local/bin/
    sync
    find "$PREFIX" -maxdepth 1 -name 'env.*' ! -path "$NEW" -exec rm -rf {} +
    rm -rf /var/cache/notegate /var/lib/notegate/.cache/numba
}

check_system "$@"
install_packages
build_environment
install_account
check_config
install_system_files
install_boot_settings
switch_over

if [ -e /run/notegate-needs-reboot ] || ! systemd_is_running; then
    echo "Installed. Check $CONFIG, then start Notegate with: sudo reboot"
else
    systemctl start --no-block notegate.service
    echo "Installed and starting. Follow it with: journalctl -fu notegate"
fi
