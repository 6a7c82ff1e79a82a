"""Drafts: decisions that an agent heard, which become choices once their person confirms them."""
