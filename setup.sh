#!/bin/sh
# Builds ccg-mcp and hands over to `ccg-mcp setup`, with any arguments.
set -eu
cd "$(dirname "$0")"

if ! node -e 'const [a, b] = process.versions.node.split(".").map(Number); process.exit(a * 100 + b >= 2019 ? 0 : 1)' 2>/dev/null; then
  echo 'ccg-mcp needs Node.js 20.19 or later. Get it from https://nodejs.org, or with: brew install node' >&2
  exit 1
fi

echo 'Installing and building…'
npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=error
node scripts/build.mjs
exec node dist/ccg-mcp.cjs setup "$@"
