"""Across studies and conditions: preservation, consensus and what changes."""
