"""Runs the tests, setting up whatever they need. Arguments go to pytest."""

import os
import sys

from environment import ROOT, run

os.chdir(ROOT)
run("-m", "pytest", "-q", "-n", "auto", *sys.argv[1:], extra="test")
