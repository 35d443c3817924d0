#!/bin/sh
# Packs the sources as BUILD/NAME.tar.gz. Usage: dist.sh NAME BUILD
set -eu
name=$1 build=$2

# A tarball carries its list of files, so that it can be packed again without git.
list=$build/MANIFEST
if [ -e .git ]; then git ls-files > "$list"; else cp MANIFEST "$list"; fi

rm -rf "${build:?}/$name"
mkdir "$build/$name"
tar -cf "$build/$name.tar" -T "$list"
tar -xf "$build/$name.tar" -C "$build/$name"
mv "$list" "$build/$name/MANIFEST"
tar -czf "$build/$name.tar.gz" -C "$build" "$name"
rm -rf "${build:?}/$name" "$build/$name.tar"
echo "$build/$name.tar.gz"
