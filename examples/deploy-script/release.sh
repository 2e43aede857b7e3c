#!/bin/sh
# Stands for the real work.
set -eu
echo "Released $1"
