"""The coding agents. Each is one folder that follows `protocol`, and is reached only through `registry`."""
