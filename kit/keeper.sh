#!/bin/sh
trap '' HUP INT TERM
echo
while read -r signal; do kill -s "$signal" 0; done
for _ in 1 2 3 4 5; do
    marked=$(grep -ls "$0=" /proc/[0-9]*/environ)
    [ -n "$marked" ] || break
    for file in $marked; do
        pid=${file#/proc/}
        kill -s KILL "${pid%/environ}"
    done
done
kill -s KILL 0
