#!/bin/sh
cd "$1" && shift && mkfifo pid ready || exit
echo 'nameserver 10.0.2.3' >resolv.conf && chmod 644 resolv.conf
{
    read -r child <pid
    slirp4netns --configure --mtu=65520 --disable-host-loopback --ready-fd 3 "$child" tap0 3>ready
} >log 2>&1 &
exec bwrap --unshare-net --dev-bind / / --die-with-parent \
    /bin/sh -c 'echo $$ >pid; head -c 1 ready >/dev/null; exec "$@"' sh "$@"
