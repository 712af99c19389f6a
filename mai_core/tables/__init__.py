"""Files to typed tables, column roles, numeric encoding and exports."""
