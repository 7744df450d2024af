#!/bin/sh
got=$(sh "$(dirname "$0")/median.sh" 9 200 10)
if [ "$got" != 10 ]; then
    echo "FAIL: the median of 9, 200 and 10 is 10, not $got"
    exit 1
fi
echo PASS
