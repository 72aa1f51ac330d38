"""`python -m pfa_ext` is the `pfa-ext` command."""

from pfa_ext.cli.app import main

if __name__ == "__main__":
    main()
