#!/bin/sh
read -r _
for pause in 0 1; do
    rm -rf "$0" && exit
    sleep "$pause"
    chmod -R u+rwX "$0"
done
rm -rf "$0"
