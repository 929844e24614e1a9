#!/usr/bin/env bash
# Runs the tests of every feature, with real Redis, PostgreSQL, PgBouncer and MariaDB servers.
#
#   tests/servers.sh               all the tests
#   tests/servers.sh COMMAND...    any other command that needs the servers
#
# Each test starts its own servers on free loopback ports, and stops them. Programs that are missing
# are unpacked from Debian into a temporary folder, which needs no root and starts no service.
#
# Tests of a rolling deploy run the first release's command, which is built from the history unless
# ORDERFLAKE_RELEASED already gives its path.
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

if [[ -z ${ORDERFLAKE_RELEASED:-} ]]; then
    commit=c092eb5
    target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
    release=$target/release-$commit
    export ORDERFLAKE_RELEASED=$release/orderflake
    if [[ ! -x $ORDERFLAKE_RELEASED ]]; then
        rm -rf "$release"
        mkdir -p "$release"
        git archive "$commit" | tar -xC "$release"
        # The target folder is shared for its compiled dependencies. Other names for the package
        # and the command keep the release from replacing this tree's own build.
        sed -i 's/^name = "orderflake"$/name = "orderflake-released"/' "$release"/Cargo.{toml,lock}
        sed -i 's/package\.orderflake]/package.orderflake-released]/' "$release/Cargo.toml"
        printf '[lib]\nname = "orderflake"\n[workspace]\n' >>"$release/Cargo.toml"
        mv "$release"/src/bin/orderflake{,-released}
        cargo build --manifest-path "$release/Cargo.toml" --target-dir "$target" \
            --features cli,redis,postgres --bin orderflake-released
        cp "$target/debug/orderflake-released" "$ORDERFLAKE_RELEASED"
    fi
fi

if (($#)); then
    "$@"
else
    cargo test --all-features
    cargo test --all-features --test fork --test processes --test sql -- --ignored
fi
