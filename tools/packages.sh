# shellcheck shell=bash
# Sourced by the scripts beside it.

# shellcheck disable=SC2034
build_packages=(cmake ninja-build clang-22 lld-22 libmlir-22-dev mlir-22-tools
  llvm-22-dev llvm-22-tools libisl-dev libgtest-dev python3)

# Installs those of the given Debian packages that are missing, or says which
# they are and exits. Prints to standard error only.
install_packages() {
  local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  echo "Installing ${missing[*]}" >&2
  # One unreachable source fails the update without harming the install.
  "${apt[@]}" update >&2 </dev/null || true
  if ! "${apt[@]}" install -y --no-remove --no-install-recommends "${missing[@]}" \
    >&2 </dev/null; then
    echo "error: cannot install these Debian packages: ${missing[*]}" >&2
    echo "Install them, or build with CMake as docs/installing.md describes." >&2
    exit 1
  fi
}
