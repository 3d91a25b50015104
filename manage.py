#!/usr/bin/env python
from carbon_site.cli import main

if __name__ == "__main__":
    main()
