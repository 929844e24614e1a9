#!/usr/bin/env bash
# Runs the tests of every feature, with real Redis, PostgreSQL, PgBouncer, MariaDB and MySQL servers.
#
#   tests/servers.sh               all the tests
#   tests/servers.sh COMMAND...    any other command that needs the servers
#
# Each test starts its own servers on free loopback ports, and stops them. Programs that are missing
# are unpacked from Debian into a temporary folder, which needs no root and starts no service.
# Debian has neither MySQL nor a Redis with `WAITAOF`, so the first run installs those from
# conda-forge into the folder ORDERFLAKE_SERVERS.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."

use_programs_under() {
    for folder in "$1"/usr/{bin,sbin} "$1"/usr/lib/postgresql/*/bin; do PATH=$folder:$PATH; done
}

original_path=$PATH
use_programs_under ""
PATH=$original_path:$PATH
if initdb=$(command -v initdb); then
    # `postgres` must be of the same release as `initdb`.
    PATH=$(dirname "$(readlink -f "$initdb")"):$PATH
fi

missing=()
for need in redis-server:redis-server initdb:postgresql pgbouncer:pgbouncer mariadbd:mariadb-server \
    mariadb-install-db:mariadb-server openssl:openssl pgrep:procps; do
    command -v "${need%:*}" >/dev/null || missing+=("${need#*:}")
done

if ((${#missing[@]})); then
    echo "unpacking from Debian: ${missing[*]}" >&2
    unpacked=$(mktemp -d)
    trap 'rm -rf "$unpacked"' EXIT
    chmod 755 "$unpacked"
    mkdir -p "$unpacked"/{lists,archives}/partial
    apt=(apt-get -qq -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)"
        -o "Dir::Cache=$unpacked" -o "Dir::State::Lists=$unpacked/lists")
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends "${missing[@]}" >/dev/null
    for package in "$unpacked"/archives/*.deb; do dpkg -x "$package" "$unpacked/root"; done
    use_programs_under "$unpacked/root"
    for folder in "$unpacked"/root/{usr/,}lib/*-linux-*; do
        export LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    done
fi

# Not under the home folder: as root, the tests run servers as `nobody`.
export ORDERFLAKE_SERVERS=${ORDERFLAKE_SERVERS:-/var/tmp/orderflake-servers-$(id -u)}
# The marker is written last, so an interrupted install is started again.
if [[ ! -e $ORDERFLAKE_SERVERS/installed ]]; then
    if ! command -v micromamba >/dev/null; then
        echo "micromamba is needed to install MySQL and Redis: add it to PATH" >&2
        exit 1
    fi
    rm -rf "$ORDERFLAKE_SERVERS"
    micromamba create --quiet --yes --prefix "$ORDERFLAKE_SERVERS" \
        --override-channels --channel conda-forge 'mysql-server=9' 'redis-server=8' >&2
    touch "$ORDERFLAKE_SERVERS/installed"
fi

if (($#)); then
    "$@"
else
    cargo test --all-features
    cargo test --all-features --test fork --test processes --test sql -- --ignored
fi
