#!/usr/bin/env bash
# Records the module's exported API, or compares it with each one recorded.
set -euo pipefail
cd "$(dirname "$0")/../.."

apidiff="$(test/tools.sh apidiff)/apidiff"
module="$(go list -m)"

if [[ $1 == record ]]; then
	# Export data names each source file.
	GOFLAGS=-trimpath "$apidiff" -m -w "test/api/$2.export" "$module"
	exit
fi
for released in test/api/*.export; do
	# apidiff exits with 0 whatever it finds.
	broken="$("$apidiff" -m -incompatible "$released" "$module" 2> >(grep -v '^Ignoring internal package' >&2))"
	if [[ -n $broken ]]; then
		printf 'Programs written against %s would break:\n%s\n' "$(basename "$released" .export)" "$broken" >&2
		exit 1
	fi
done
