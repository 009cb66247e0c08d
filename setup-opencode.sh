#!/bin/sh
exec sh "$(dirname "$0")/setup.sh" --host opencode "$@"
