"""The clusterers: each fits rows or points, and then assigns others."""
