"""Principles: a person's own rules for deciding, each with the choices that kept or broke it."""
