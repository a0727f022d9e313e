#!/bin/sh
# Renders every kustomization below DIR to OUT/<its folder>/manifests.yaml.
#
#   render.sh OUT DIR [FLAG...]
set -eu
out=${1:?usage: render.sh OUT DIR [FLAG...]}
dir=${2:?usage: render.sh OUT DIR [FLAG...]}
shift 2

# Warnings fail the job. One overlay that fails does not stop the others.
kply build --strict --recursive --prune --output-tree "$out" "$@" -- "$dir"
