#!/bin/sh
# Stands for a site's launch script: it prints, and stays as the rank's parent.
echo "launching rank ${COMMS_RANK:-?}"
/usr/bin/python3 -B "$(dirname "$0")/rank.py"
status=$?
echo "rank ${COMMS_RANK:-?} ended with status $status"
exit "$status"
