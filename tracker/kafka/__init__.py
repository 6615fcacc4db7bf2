"""Clients, transactions and the state topic."""
