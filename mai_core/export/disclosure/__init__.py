"""Disclosure control: what may be said to others, so that nothing rests on fewer than five rows."""
