#!/bin/sh
# A worker for the tests: each call is a line of shell, which it runs. Frames are little-endian.

receive() {
  length=$(dd bs=1 count=4 2>/dev/null | od -An -tu4 | tr -d ' \n')
  [ -n "$length" ] && dd bs=1 count="$length" 2>/dev/null
}
send() { printf '%b\000\000\000%s' "\\0$(printf %o "${#1}")" "$1"; }
event() { send "{\"event\":$1}"; }
result() { send "{\"done\":{\"Ok\":$1}}"; }

while frame=$(receive); do
  script=${frame#'{"call":"'}
  eval "${script%'"}'}"
done
