#!/bin/sh
# Installs the Debian packages that the tests need, where they are missing.
set -eu
missing=
for pair in git:git bwrap:bubblewrap socat:socat ps:procps unshare:util-linux script:bsdutils chromium:chromium; do
  command -v "${pair%%:*}" >/dev/null || missing="$missing ${pair#*:}"
done
[ -n "$missing" ] || exit 0
if ! command -v apt-get >/dev/null; then
  echo "The tests run on Linux, and need these packages:$missing" >&2
  exit 1
fi
sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
$sudo apt-get update -qq
# shellcheck disable=SC2086
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
