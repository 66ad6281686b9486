# Shared by the scripts beside it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
java=${JAVA_HOME:+$JAVA_HOME/bin/}java

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 2
}

# Installs Debian packages if this is root's machine, without starting their services. Otherwise it says what to install.
install_packages() {
  if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
    fail "needs $*. Install with your package manager, such as: sudo apt-get install $*"
  fi
  echo "Installing $*..." >&2
  (
    if [ ! -e /usr/sbin/policy-rc.d ]; then
      printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
      chmod +x /usr/sbin/policy-rc.d
      trap 'rm /usr/sbin/policy-rc.d' EXIT
    fi
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
  ) >&2 </dev/null || fail "could not install $*."
}

require_tools() {
  { command -v "${java}c" && command -v mvn; } >/dev/null || install_packages default-jdk-headless maven
}

# Makes sure that the named brokers and databases are installed. Kafka's comes with the build, so other names are passed over.
require_servers() {
  local name override missing=()
  for name in "$@"; do
    name=$(echo "$name" | tr '[:upper:]' '[:lower:]')
    case $name in
      rabbitmq | nats | redis)
        override=WAYBILL_$(echo "$name" | tr '[:lower:]' '[:upper:]')_SERVER
        [ -n "${!override-}" ] || PATH=$PATH:/usr/sbin command -v "$name-server" >/dev/null || missing+=("$name-server")
        ;;
      postgresql | postgres)
        command -v initdb >/dev/null || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)
        ;;
      mariadb) PATH=$PATH:/usr/sbin command -v mariadbd >/dev/null || missing+=(mariadb-server) ;;
    esac
  done
  [ ${#missing[@]} = 0 ] || install_packages "${missing[@]}"
}

# Builds a module and what it needs unless that is up to date, and sets $classpath to run it with.
# Standard output stays clean.
build() {
  local target=$root/$1/target
  local stamp=$target/built
  if [ ! -f "$stamp" ] || [ -n "$(find "$root"/pom.xml "$root"/*/pom.xml "$root"/*/src/main -newer "$stamp" | head -n 1)" ]; then
    require_tools
    echo "Building $1..." >&2
    local log
    log=$(cd "$root" && mvn -B -q -pl "$1" -am -Dmaven.test.skip package dependency:build-classpath \
      -DincludeScope=runtime -Dmdep.outputFile=target/classpath -Dmdep.regenerateFile 2>&1) ||
      fail "the build failed:"$'\n'"$log"
    touch "$stamp"
  fi
  classpath=$target/classes:$(cat "$target/classpath")
}
