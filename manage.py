#!/usr/bin/env python
from jzo2o_ai.cli import main

if __name__ == "__main__":
    main()
