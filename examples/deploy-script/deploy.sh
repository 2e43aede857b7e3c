#!/bin/sh
# Usage: deploy.sh VERSION
# Asks for approval to release a version to production, and releases it once.
set -eu
version=${1:?usage: deploy.sh VERSION}

# Approvers see this exact command. If they say no, it is not run and the status is 77.
exec intray run deploy.run --cluster prod --requester "${REQUESTER:-$USER}" \
	--summary "Deploy $version to production" --timeout 1h \
	-- "$(dirname "$0")/release.sh" "$version"
