"""Installs the other engines, and says how to start them."""
