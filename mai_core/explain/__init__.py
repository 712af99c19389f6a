"""Profiles, sentences, rules, maps, neighbours and the numbers behind Learn."""
