"""What one visitor has loaded, chosen and computed. Nothing here knows about Streamlit."""
