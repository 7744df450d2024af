#!/bin/sh
got=$(sh "$(dirname "$0")/median.sh" 9 100 20)
if [ "$got" != 20 ]; then
    echo "FAIL: the median of 9, 100 and 20 is 20, not $got"
    exit 1
fi
echo PASS
