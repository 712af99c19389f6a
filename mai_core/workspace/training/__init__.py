"""MAI's runs and the sweep."""
