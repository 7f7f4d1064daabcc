#!/usr/bin/env bash
# Installs those of the named Debian or Ubuntu packages that are missing.
# usage: install_packages.sh PACKAGE...
set -euo pipefail

if ! command -v apt-get > /dev/null; then
  echo "No apt-get here, so these are taken to be installed: $*" >&2
  exit 0
fi

missing=()
for package; do
  dpkg-query -W -f '${Status}\n' "$package" 2> /dev/null | grep -q 'ok installed' || missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
[ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get update -qq

# Releases and architectures differ in what they split off: clang's runtime, the cross compilers.
available=()
for package in "${missing[@]}"; do
  if [ -n "$(apt-cache madison "$package")" ]; then
    available+=("$package")
  else
    echo "This release has no package $package; going on without it." >&2
  fi
done
"${as_root[@]}" apt-get install -y -qq --no-install-recommends "${available[@]}"
