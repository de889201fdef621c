#!/usr/bin/env bash
# Runs Windows Python under Wine with these arguments. The first call sets all of it up, on Debian, as root.
set -euo pipefail
cd "$(dirname "$0")/../.."
home=$PWD/.windows

export WINEPREFIX=$home/wine WINEDEBUG=-all
export WINEDLLOVERRIDES="ucrtbase=n,b;mscoree,mshtml=" # NumPy needs Microsoft's C library; nothing needs .NET

if ! command -v micromamba >/dev/null; then
    echo "This needs micromamba, which fetches conda-forge's Python for Windows." >&2
    exit 1
fi
if ! command -v wine >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends wine wine64
fi
create() { micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$@"; }

if [ ! -e "$home/ready" ]; then
    rm -rf "$home"
    create "$home/tools" uv
    create "$home/python" --platform win-64 python=3.12
    rm -r "$home/python/lib"          # micromamba's own, which Windows could not tell from Lib
    rm "$home/python/DLLs/_wmi.pyd"   # Wine cannot answer it, and Python does without
    wine winecfg -v win10
    wine "$home/python/python.exe" -m venv --without-pip "Z:$home/venv"
    cp "$home"/python/{ucrtbase,vcruntime140*,msvcp140*,vcomp140}.dll "$WINEPREFIX/drive_c/windows/system32"
    echo "Z:$PWD" >"$home/venv/Lib/site-packages/lowbudget.pth"
    touch "$home/ready"
fi
if [ pyproject.toml -nt "$home/installed" ] || [ constraints.txt -nt "$home/installed" ]; then
    "$home/tools/bin/uv" pip install --quiet --python-platform windows --python-version 3.12 \
        --target "$home/venv/Lib/site-packages" --constraints constraints.txt \
        --requirements pyproject.toml pytest pytest-timeout hypothesis
    touch "$home/installed"
fi

# Wine's Python needs streams that are pipes, and none of this system's paths.
env -u PYTHONPATH -u PYTHONDONTWRITEBYTECODE WINEPATH="Z:$home/venv/Scripts" \
    wine "$home/venv/Scripts/python.exe" "$@" < <(:) 2>&1 | cat
