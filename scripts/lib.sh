# Shared by the scripts beside it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
java=${JAVA_HOME:+$JAVA_HOME/bin/}java

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 2
}

# Makes sure that there is a JDK and Maven, installing Debian's if this is root's machine.
require_tools() {
  command -v "${java}c" >/dev/null && command -v mvn >/dev/null && return
  if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    { apt-get update -qq && apt-get install -y -qq default-jdk-headless maven; } >&2
  else
    fail "needs JDK 17 or later and Maven 3.8 or later on the PATH."
  fi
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
