"""The `pfa-ext` command: parse arguments, call the library, print."""
