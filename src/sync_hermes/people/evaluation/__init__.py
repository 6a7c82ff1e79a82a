"""Evaluation: predicts each choice from what was known before it, and scores the prediction.

Each choice is predicted under several conditions: from base rates (BASE), personal context (A), the
profile (B), both (C), and both with teammates' earlier votes (D).
"""
