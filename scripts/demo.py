"""Starts the demo chat, setting up whatever it needs."""

import sys

from environment import run

run("-m", "bot", "chat", "--demo", *sys.argv[1:])
