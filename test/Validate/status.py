"""Runs a command, and prints its messages and then its exit status."""

import subprocess
import sys

if __name__ == "__main__":
    print("status", subprocess.call(sys.argv[1:], stderr=subprocess.STDOUT))
