"""The command line: arguments, configs, commands and terminal output."""
