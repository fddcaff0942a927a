#!/usr/bin/env bash
# A compiler launcher that copies an object from the build in $MAIN_BUILD, which has the same
# sources, and so saves minutes. The units behind the public headers are really compiled, to
# try the flags that they get in another project.
set -euo pipefail
previous='' object='' depends=''
for word; do
  case $previous in
    -o) object=$word ;;
    -MF) depends=$word ;;
  esac
  previous=$word
done
built=$MAIN_BUILD/${object#_deps/loopcast-build/}
if [[ ! -f $built || $object == _deps/*/loopcast_@(policy|studies).dir/Unity/unity_rest_* ]]; then exec "$@"; fi
cp "$built" "$object"
echo "$object: $previous" >"$depends"
