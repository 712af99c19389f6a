"""From a dataset and settings to a Segmentation, its verdict, and clusters for new rows."""
