"""Readers of Saffron XML, IDOL and generic XML."""
