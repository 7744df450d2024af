#!/bin/sh
# Prints the median of an odd count of whole numbers.

sorted=$(printf '%s\n' "$@" | sort)
count=$#
middle=$(((count + 1) / 2))

echo "$sorted" | sed -n "${middle}p"
