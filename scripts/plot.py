#!/usr/bin/python3
"""Draws stressprim reports. It names Debian's own interpreter, the only one that sees python3-matplotlib."""

import sys
from pathlib import Path

# Its modules lie beside it in a checkout, and under share/ in an installation.
sys.path.append(str(Path(__file__).resolve().parent.parent / "share/stressprim"))
sys.dont_write_bytecode = True

if __name__ == "__main__":
    from stressprim_plot.command import main

    sys.exit(main())
