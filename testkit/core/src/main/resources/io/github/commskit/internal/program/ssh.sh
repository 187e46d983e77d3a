#!/bin/sh
# Usage: ssh [OPTION]... HOST COMMAND...
# Runs the command on another rank's host, through the kit. The kit fills in the words in capitals.
while [ $# -gt 0 ]; do
  case $1 in
    -[BbcDEeFIiJLlmOopQRSWw]) shift 2 ;;
    -n) exec </dev/null && shift ;;
    -f) echo "ssh: comms has no -f; end the line with &" >&2 && exit 255 ;;
    -*) shift ;;
    *) break ;;
  esac
done
if [ $# -lt 2 ]; then
  echo "usage: ssh HOST COMMAND" >&2
  exit 255
fi
host=${1#*@}
shift
case $host in
  OWN_NAMES) exec /bin/sh -c "$*" ;;
esac

call=DIRECTORY/$$
mkdir "$call" && mkfifo "$call/in" "$call/out" || exit 255
printf %s "$*" >"$call/command"
echo 255 >"$call/status"
echo "$$ $host" >DIRECTORY/requests

# A command in the background gets no input unless it is told to.
exec 3<&0
cat <&3 >"$call/in" 2>/dev/null &
input=$!
cat "$call/out" &
output=$!
trap 'kill $input $output 2>/dev/null' EXIT
trap 'exit 255' HUP INT TERM
wait $output
exit "$(cat "$call/status")"
