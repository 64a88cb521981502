"""The command line: arguments in, one library call, tables or files out."""
