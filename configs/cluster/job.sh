#!/bin/sh
# The grid through Ray's own command: job.sh http://HEAD:8265 s3://BUCKET/try
# Ray uploads this folder, less what a .gitignore or .rayignore names, and runs in a temporary copy of it.
set -eu
cd "$(dirname "$0")"
exec ray job submit --address "$1" --working-dir . -- python -m scgrid run grid.yaml --out "$2"
