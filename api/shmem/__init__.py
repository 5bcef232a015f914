"""Turns OpenSHMEM's table into headers and entry points. README.md describes its notation."""
