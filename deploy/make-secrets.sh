#!/bin/sh
# Makes a site's tokens, passwords and certificates: make-secrets.sh FOLDER [NAME...]
# Each NAME is a host name or address at which people and SCADA will reach the servers.
set -eu
folder=${1:?usage: make-secrets.sh FOLDER [NAME...]}
shift
umask 077
# This refuses a folder that has them already, before any secret is replaced.
seamwatch certificates seamwatch-storage seamwatch-tracker "$@" --out "$folder/tls" >/dev/null

secret() { od -An -N24 -tx1 /dev/urandom | tr -d ' \n'; }
mkdir -p "$folder/cameras"
touch "$folder/cameras.env"
printf 'READ_TOKEN=%s\nOPERATE_TOKEN=%s\n' "$(secret)" "$(secret)" >"$folder/api.env"
printf 'TRACKER_TOKEN=%s\n' "$(secret)" >"$folder/tracker.env"
printf 'OPCUA_PASSWORD=%s\n' "$(secret)" >"$folder/opcua.env"
printf 'POSTGRES_PASSWORD=%s\n' "$(secret)" >"$folder/database.env"
echo "Secrets are in $folder. Log in to the console with a token from $folder/api.env."
