#!/usr/bin/env bash
# Makes development certificates for `serve --cert-dir`.
# Usage: certs/dev.sh [FOLDER [NAME-OR-IP...]]
set -euo pipefail

dir="${1:-$(dirname "$0")/dev}"
names="DNS:localhost,IP:127.0.0.1"
for name in "${@:2}"; do
	if [[ $name =~ ^[0-9.]+$ || $name =~ ^[0-9a-fA-F:.]*:[0-9a-fA-F:.]*$ ]]; then
		names+=",IP:$name"
	elif [[ $name =~ ^[a-zA-Z0-9.-]+$ ]]; then
		names+=",DNS:$name"
	else
		echo "$name is neither a host name nor an IP address" >&2
		exit 2
	fi
done

umask 077
mkdir -p "$dir"
cd "$dir"
key=(-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes)
# An existing CA is kept, so that running this again is a renewal.
if [[ ! -e ca.key ]]; then
	openssl req -x509 "${key[@]}" -days 3650 -subj "/CN=karmada-guard development CA" -keyout ca.key -out ca.crt
fi
openssl req -x509 "${key[@]}" -days 90 -subj "/CN=karmada-guard" -CA ca.crt -CAkey ca.key \
	-addext "subjectAltName=$names" -addext "basicConstraints=CA:FALSE" -keyout tls.key -out tls.crt
echo "Wrote tls.crt, tls.key and ca.crt for $names in $dir"
