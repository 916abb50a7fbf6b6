"""Evaluation protocols, gallery simulation and metrics. It imports no Django."""
